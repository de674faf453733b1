import shutil

from support.world import ACHIEVED, SOURCE


def test_an_agent_built_on_the_official_sdk_can_judge(world, agent, tools):
    (world.home / "node_modules").symlink_to(tools / "node_modules")
    shutil.copy(SOURCE / "tests/hosts/acp-agent.mjs", world.home)
    agent.env["REPLY"] = ACHIEVED
    agent.goal(judge="acp:node ~/acp-agent.mjs")
    reply = agent.claim()
    assert world.state()[0] == "complete", reply
    assert world.out("show", "1", "--reply") == ACHIEVED

/* Driving an agent towards a goal, with no hooks. The end of each turn is a Stop. */
#pragma once

#include "goalctl/agent.h"
#include "goalctl/goal.h"

#define DEFAULT_TURN_TIMEOUT (2 * HOUR)
#define DEFAULT_IDLE_TIMEOUT (30 * MINUTE)

typedef struct {
    /* Gives the prompt that says what the notices do. */
    char *(*word)(const GPtrArray *notices, void *data);
    void (*is_doing)(const Goal *goal, int iteration, const char *what, void *data);
    /* The agent's own words, as they come. */
    void (*relay)(const Goal *goal, int iteration, Remark kind, const char *text, void *data);
    void (*has_stopped)(const Goal *goal, const Iteration *iteration, void *data);
    void (*warn)(const char *warning, void *data);
    /* Whether the agent may do what it asks for. It gives up when `watch` says so. */
    bool (*permits)(const char *what, const Watch *watch, void *data);
    void *data;
} DriveListener;

typedef struct {
    Agent *agent;
    bool is_fresh;       /* each turn has a new session */
    Millis turn_timeout; /* 0 is none */
    Millis idle_timeout; /* 0 is none; UNKNOWN for what suits the agent */
    Millis retry_for;    /* UNKNOWN for three retries */
    DriveListener listener;
} DriveOptions;

/* Each fails if the goal, driven by this agent, would have no judge. */
bool drive_can_judge(const GoalSpec *spec, const Agent *agent, GError **error);
bool drive_will_judge(const StartOptions *options, const Agent *agent, GError **error);
/* Starts a goal that this process owns. `options` has no owner and no time-out. */
Goal *drive_start(const Agent *agent, const StartOptions *options, GPtrArray *warnings,
                  GError **error);
/* Resumes a goal as this process's own, unless another is at work on it. */
bool drive_take_over(Workspace *workspace, Goal *goal, const Agent *agent, GError **error);
/* Takes turns while the goal is active and ours. Then none of the agent's processes is left, and
 * `notices` has one that says where the goal stands. */
bool goal_drive(Workspace *workspace, Goal *goal, const DriveOptions *options, GPtrArray *notices,
                GError **error);
/* Pauses the goal if it is ours, which ends its turn, check or judge. Any thread may call it. */
bool drive_interrupt(const char *dir, int id, GError **error);

#include "goalctl/model/attestation.h"
#include "goalctl/base/text.h"

Attestation *attestation_new(void)
{
    Attestation *attestation = g_new(Attestation, 1);
    *attestation = (Attestation){
        .requirements = strings_new(),
        .checks = strings_new(),
        .findings = strings_new(),
        .remarks = strings_new(),
    };
    return attestation;
}

void attestation_free(Attestation *attestation)
{
    if (!attestation)
        return;
    g_free(attestation->id);
    g_free(attestation->objective);
    g_free(attestation->judge);
    g_free(attestation->prompt_sha256);
    g_ptr_array_unref(attestation->requirements);
    g_ptr_array_unref(attestation->checks);
    g_ptr_array_unref(attestation->findings);
    g_ptr_array_unref(attestation->remarks);
    g_free(attestation);
}

void verification_clear(Verification *verification)
{
    attestation_free(verification->attestation);
    g_free(verification->problem);
}

#include "sim/core/job.h"

#include "sim/core/allowance.h"

#include <stdio.h>

bool job_allows_finding(const struct job *job, const struct finding *finding)
{
    return allowances_cover(job, finding) || job_allows(job, finding->kind);
}

bool job_tolerates_races(const struct job *job)
{
    return job->settings.races == RACES_OFF || job->settings.races == RACES_LENIENT ||
           job_allows(job, FINDING_RACE) || allowances_may_cover(job, FINDING_RACE);
}

const struct source *job_source_of(const struct job *job, site_t site)
{
    size_t file = (size_t)SITE_FILE(site);
    return &job->sources.items[file < job->sources.count ? file : 0];
}

bool job_has_driver(const struct job *job)
{
    return job->program->main_site && job_source_of(job, job->program->main_site)->is_driver;
}

bool job_site_is_submitted(const struct job *job, site_t site)
{
    return job_has_driver(job) && !(site && job_source_of(job, site)->is_driver);
}

struct job_place job_place(const struct job *job, site_t site)
{
    struct job_place place;
    snprintf(place.text, sizeof place.text, SITE_LINE(site) ? "%.500s:%d" : "%.500s",
             job_source_of(job, site)->path, SITE_LINE(site));
    return place;
}

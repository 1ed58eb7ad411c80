#include "traces/import/import.h"

#include "model/mkey/protocol.h"
#include "traces/import/retrace.h"

static const char *const numbering_words[] = {
    [NUMBERING_BY_TAGS] = "by their tags",
    [NUMBERING_BY_PIDS] = "in the order of their process ids, which fits the log",
    [NUMBERING_BY_CONTENT] = "by who talks to whom, and who has whose keys",
    [NUMBERING_WITHOUT_FIT] = ("in the order of their process ids, though no order fits the log; "
                               "oshrun's --tag-output would settle it"),
};

/* How many stretches of neighbouring PEs share a host. */
static int count_nodes(const struct real_job *job)
{
    int nodes = 1;
    for (size_t pe = 1; pe < job->processes.count; pe++)
        nodes += log_compare_hosts(job->processes.items[pe - 1].first,
                                   job->processes.items[pe].first) != 0;
    return nodes;
}

static void write_summary(const struct real_job *job, struct trace_writer *writer, size_t findings)
{
    bool gathered = false, passed_start_up = false, all_ended = true;
    FOR_EACH (const struct real_process, process, job->processes) {
        gathered |= process->packed_line > 0;
        passed_start_up |= process->shut_down || process->deeds.count > 0;
        all_ended &= process->shut_down;
    }
    trace_writer_add_source(writer, job->log.path, text_string(&job->log.text));
    trace_writer_set_text(writer, "imported", "Open MPI");
    trace_writer_set_text(writer, "numbering", numbering_words[job->numbering]);
    trace_writer_set_integer(writer, "pes", (int64_t)job->processes.count);
    trace_writer_set_text(writer, "protocol", classic_protocol.name);
    if (gathered || passed_start_up)
        trace_writer_set_text(writer, "exchange", gathered ? "allgather" : "on-demand");
    trace_writer_set_integer(writer, "time_ns", 0);
    const char *unblamed = all_ended ? "ok" : "interrupted";
    trace_writer_set_text(writer, "status", findings > 0 ? "failed" : unblamed);
}

static struct trace *write_trace(struct real_job *job, const char *path, struct problem *problem)
{
    struct config config = {
        .pes = (int)job->processes.count, .nodes = count_nodes(job), .protocol = &classic_protocol};
    struct trace_writer *writer = trace_writer_open(path, &config, INT64_MAX, problem);
    if (!writer)
        return NULL;
    write_summary(job, writer, retrace_job(job, writer));
    return trace_writer_finish(writer, problem);
}

struct trace *import_log(const char *log_path, const char *trace_path, struct problem *problem)
{
    struct real_job job = {0};
    struct trace *trace = NULL;
    if (log_read(&job.log, log_path, problem) && processes_read(&job) && processes_number(&job))
        trace = write_trace(&job, trace_path, problem);
    processes_free(&job);
    log_free(&job.log);
    return trace;
}

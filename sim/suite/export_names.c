#include "sim/suite/export_names.h"

#include "model/arithmetic.h"

#include <regex.h>

enum {
    MOST_GROUPS = 8
};

/* The first group is the owner. The file's name is two groups joined, of which 0 is none. */
static const struct export_form {
    const char *pattern;
    int student, file, ending;
} forms[] = {
    /* Moodle: "Ann Lee_1234_assignsubmission_file_", and then perhaps "sum.c" */
    {"^((.+)_[0-9]+_assignsubmission)_[a-z]+_?(.*)$", 2, 3, 0},
    /* Blackboard: "Lab 1_alee_attempt_2025-03-01-12-30-45_sum.c", and a receipt that ends in .txt
     */
    {"^(.+_([^_]+)_attempt_[0-9]{4}(-[0-9]{2}){5})(_(.*)|\\.txt)?$", 2, 5, 0},
    /* Canvas: "leeann_LATE_1234_56789_sum-1.c", where -1 counts the times that it was sent again */
    {"^(([^_0-9]+)_(LATE_|late_)?[0-9]{3,})_[0-9]{3,}_(.+)-[0-9]+(\\.[^.]+)$", 2, 4, 5},
    {"^(([^_0-9]+)_(LATE_|late_)?[0-9]{3,})_[0-9]{3,}_(.+)$", 2, 4, 0},
};

static void add_group(struct text *text, const char *name, const regmatch_t *groups, int number)
{
    regmatch_t group = groups[number];
    if (number > 0 && group.rm_so >= 0)
        text_add_bytes(text, name + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
}

bool export_name_read(struct export_name *read, const char *name)
{
    static regex_t compiled[COUNT_OF(forms)];
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        regmatch_t groups[MOST_GROUPS];
        if ((compiled[i].re_nsub == 0 &&
             regcomp(&compiled[i], forms[i].pattern, REG_EXTENDED) != 0) ||
            regexec(&compiled[i], name, MOST_GROUPS, groups, 0) != 0)
            continue;
        read->owner_length = (size_t)groups[1].rm_eo;
        add_group(&read->student, name, groups, forms[i].student);
        add_group(&read->file, name, groups, forms[i].file);
        add_group(&read->file, name, groups, forms[i].ending);
        return true;
    }
    return false;
}

void export_name_free(struct export_name *name)
{
    text_free(&name->student);
    text_free(&name->file);
}

/* Writing a user's text into other languages, so that it stays text there. */
#ifndef TRACES_SUPPORT_QUOTE_H
#define TRACES_SUPPORT_QUOTE_H

#include "traces/support/text.h"

/*
 * A JSON string with its quotes, or null for NULL. It is safe inside an HTML script element.
 * Bytes that are not UTF-8 become U+FFFD.
 */
void quote_json(struct text *text, const char *string);

/* The same as a further member of an object: , "name": "string" */
void quote_json_member(struct text *text, const char *name, const char *string);

/* One CSV field, in quotes only if it needs them. */
void quote_csv(struct text *text, const char *string);

/* The content of an XML or HTML element or attribute, made printable. */
void quote_xml(struct text *text, const char *string);

/* One word of a shell command that the user is invited to type. */
void quote_shell(struct text *text, const char *word);
/* The same for a path, which gains "./" if it could be taken for an option. */
void quote_shell_path(struct text *text, const char *path);

#endif

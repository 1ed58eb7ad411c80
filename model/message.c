#include "model/message.h"

#include <stddef.h>

void message_queue_push(struct message_queue *queue, struct message *message)
{
    message->next = NULL;
    if (queue->first)
        queue->last->next = message;
    else
        queue->first = message;
    queue->last = message;
}

struct message *message_queue_pop(struct message_queue *queue)
{
    struct message *message = queue->first;
    if (message)
        queue->first = message->next;
    return message;
}

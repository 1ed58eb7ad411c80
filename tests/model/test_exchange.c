/* The on-demand exchange of both protocols, message by message. */
#include "model/mkey/cache.h"
#include "tests/model/mock_host.h"

static uint64_t get_word(int peer)
{
    uint64_t value = 0;
    rma_transfer(mock_pe(0), &(struct transfer){.kind = TRANSFER_GET,
                                                .context = &mock_pe(0)->default_context,
                                                .peer = peer,
                                                .address = mock_address(0),
                                                .size_bytes = sizeof value,
                                                .local = {.bytes = &value}});
    return value;
}

static void start(const struct protocol *protocol)
{
    mock.config.protocol = protocol;
    mock_start();
    for (int pe = 0; pe < MOCK_PES; pe++)
        mock_words(pe)[0] = 100 + (uint64_t)pe;
}

static void a_miss_asks_once_and_the_key_is_cached(void **state)
{
    (void)state;
    start(&classic_protocol);
    assert_int_equal(get_word(1), 101);
    assert_int_equal(get_word(1), 101);

    static const enum message_kind kinds[] = {MESSAGE_RKEY_REQ, MESSAGE_RKEY_RESP,
                                              MESSAGE_GET,      MESSAGE_GET_REPLY,
                                              MESSAGE_GET,      MESSAGE_GET_REPLY};
    assert_int_equal(mock.sent_count, COUNT_OF(kinds));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_int_equal(mock.sent[i].kind, kinds[i]);
    static const uint8_t request[] = {0, 0, 0, 1, 0xA1, 0, 0, 0, 1, 0, 0, 0, 0};
    assert_int_equal(mock.sent[0].size_bytes, sizeof request);
    assert_memory_equal(mock.sent[0].payload, request, sizeof request);
    assert_int_equal(mock.sent[1].size_bytes, 5 + 8 + 8 + 12 + 6 + 4 + 25);
    assert_string_equal(mock.transitions,
                        "cache:absent>pending requester:idle>waiting requester:waiting>answered "
                        "cache:pending>cached requester:answered>idle ");
}

static void own_memory_needs_no_message(void **state)
{
    (void)state;
    start(&classic_protocol);
    assert_int_equal(get_word(0), 100);
    assert_int_equal(mock.sent_count, 0);
}

static void classic_takes_a_refused_entry_for_a_hit(void **state)
{
    (void)state;
    start(&classic_protocol);
    mock.refuse_requests = 1;
    assert_false(rma_accessible(mock_pe(0), 1, mock_address(0)));
    assert_int_equal(mock.finding, FINDING_KEY_REFUSED);
    assert_true(rma_accessible(mock_pe(0), 1, mock_address(0)));
    assert_int_equal(mock.sent_count, 2);
    assert_finding(FINDING_BAD_KEY, get_word(1));
}

static void hardened_asks_again_after_a_refusal(void **state)
{
    (void)state;
    start(&hardened_protocol);
    mock.refuse_requests = 1;
    assert_false(rma_accessible(mock_pe(0), 1, mock_address(0)));
    assert_null(cache_find(mock_pe(0), 1, HEAP_SEGMENT));
    assert_int_equal(get_word(1), 101);
}

static void classic_waits_for_ever_for_a_lost_request(void **state)
{
    (void)state;
    start(&classic_protocol);
    mock.drop_requests = 1;
    assert_finding(FINDING_DEADLOCK, get_word(1));
}

static void hardened_retries_with_back_off_and_then_gives_up(void **state)
{
    (void)state;
    start(&hardened_protocol);
    mock.drop_requests = 2;
    assert_int_equal(get_word(1), 101);
    assert_int_equal(mock.timer_count, 3);
    assert_memory_equal(mock.timer_delays_ns, ((uint64_t[]){1000, 2000, 4000}),
                        3 * sizeof(uint64_t));

    mock.drop_requests = 3;
    assert_finding(FINDING_KEY_TIMEOUT, get_word(2));
    assert_null(cache_find(mock_pe(0), 2, HEAP_SEGMENT));
    assert_int_equal(mock.key_events[KEY_REQUEST], mock.key_events[KEY_SETTLE]);
}

static void classic_cannot_receive_a_long_key(void **state)
{
    (void)state;
    mock.config.key_bytes = 4096;
    start(&classic_protocol);
    assert_finding(FINDING_BAD_KEY, get_word(1));
}

static void hardened_sends_the_longest_key_in_pieces(void **state)
{
    (void)state;
    mock.config.key_bytes = MAX_KEY_BYTES;
    start(&hardened_protocol);
    assert_int_equal(get_word(1), 101);
    /* 65,573 bytes of key block, 4,051 to a piece. */
    assert_int_equal(mock.sent_count, 1 + 17 + 2);
}

static void an_unreadable_message_is_answered_with_a_refusal(void **state)
{
    (void)state;
    start(&classic_protocol);
    struct wire_writer writer = {0};
    wire_write_number(&writer, 0x55, 1);
    oob_send(mock_pe(0), 1, MESSAGE_RKEY_REQ, NONE, &writer);
    assert_true(mock_deliver());
    assert_int_equal(mock.sent[1].kind, MESSAGE_RKEY_FAIL);
    assert_memory_equal(mock.sent[1].payload, ((uint8_t[]){0, 0, 0, 1, 0xA3}), 5);
}

static void the_target_checks_key_and_range(void **state)
{
    (void)state;
    start(&classic_protocol);
    assert_true(rma_accessible(mock_pe(0), 1, mock_address(0)));
    assert_true(rma_accessible(mock_pe(0), 2, mock_address(0)));
    mock_pe(1)->memheap.segments[HEAP_SEGMENT].accepted_key++;
    assert_finding(FINDING_BAD_KEY, get_word(1));
    cache_find(mock_pe(0), 2, HEAP_SEGMENT)->keys[0].va_base += (uint64_t)2 * MOCK_HEAP_BYTES;
    assert_finding(FINDING_BAD_KEY, get_word(2));
}

static void a_failed_registration_undoes_the_earlier_one(void **state)
{
    (void)state;
    mock.failing_registration = 2;
    assert_finding(FINDING_REGISTER_FAILED, mock_start());
    assert_int_equal(mock.key_events[KEY_REGISTER], 1);
    assert_int_equal(mock.key_events[KEY_DEREGISTER], 1);
    assert_int_equal(mock.live_blocks, 0);
}

static void finalize_gives_everything_back(void **state)
{
    for (size_t t = 0; transports[t]; t++) {
        for (size_t p = 0; protocols[p]; p++) {
            mock.config.pes = mock.config.nodes = 1;
            mock.config.transport = transports[t];
            mock.config.protocol = protocols[p];
            mock.config.allocator = allocators[p % 2];
            mock.config.exchange = EXCHANGE_ALLGATHER;
            mock.config.pool_bytes = 64 << 10;
            mock_start();
            runtime_exchange_keys(mock_pe(0));
            context_create(mock_pe(0), 0);
            lock_acquire(mock_pe(0), mock_address(0));
            runtime_finalize(mock_pe(0));
            assert_int_equal(mock.live_blocks, 0);
            mock_free(state);
            mock_reset(state);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MOCK_TEST(a_miss_asks_once_and_the_key_is_cached),
        MOCK_TEST(own_memory_needs_no_message),
        MOCK_TEST(classic_takes_a_refused_entry_for_a_hit),
        MOCK_TEST(hardened_asks_again_after_a_refusal),
        MOCK_TEST(classic_waits_for_ever_for_a_lost_request),
        MOCK_TEST(hardened_retries_with_back_off_and_then_gives_up),
        MOCK_TEST(classic_cannot_receive_a_long_key),
        MOCK_TEST(hardened_sends_the_longest_key_in_pieces),
        MOCK_TEST(an_unreadable_message_is_answered_with_a_refusal),
        MOCK_TEST(the_target_checks_key_and_range),
        MOCK_TEST(a_failed_registration_undoes_the_earlier_one),
        MOCK_TEST(finalize_gives_everything_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

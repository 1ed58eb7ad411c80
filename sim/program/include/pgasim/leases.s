# With --optimize and gcc on x86-64, the assembler reads this before the compiler's output. `call`
# becomes a macro, so that a hook is called only when the place has no lease that covers the work.
# See sim/program/watch/lease.h. A call may change the argument registers, so this may too.

.macro pgasim_access hook, size
    .pushsection .data.rel.ro.pgasim, "aw"
    .balign 8
.Lpgasim_lease\@:
    .quad -1                                # NO_LEASE
    .popsection
    leaq \size(%rdi), %rax
    cmpq .Lpgasim_lease\@(%rip), %rdi
    je .Lpgasim_done\@
    leaq .Lpgasim_lease\@(%rip), %rsi
    callq \hook\size@PLT                    # it returns the lease
.Lpgasim_done\@:
    movq %rax, .Lpgasim_lease\@(%rip)
.endm

.pushsection .data.rel.ro.pgasim, "aw"
.balign 8
.Lpgasim_blocks_left:
    .quad 0
.popsection

.macro pgasim_block
    subq $1, .Lpgasim_blocks_left(%rip)
    jns .Lpgasim_done\@
    leaq .Lpgasim_blocks_left(%rip), %rdi
    callq __pgasim_block@PLT
.Lpgasim_done\@:
.endm

.macro call target:vararg
    .ifc "\target", "__sanitizer_cov_trace_pc@PLT"
        pgasim_block
        .exitm
    .endif
    .set .Lpgasim_is_access, 0
    .irp size, 1, 2, 4, 8, 16
        .ifc "\target", "__tsan_read\size@PLT"
            pgasim_access __pgasim_read, \size
            .set .Lpgasim_is_access, 1
        .endif
        .ifc "\target", "__tsan_write\size@PLT"
            pgasim_access __pgasim_write, \size
            .set .Lpgasim_is_access, 1
        .endif
    .endr
    .if .Lpgasim_is_access == 0
        callq \target
    .endif
.endm

// The way into and out of a function that was not compiled to be timed.
//
// A stub, of a patched function or import, jumps to capCount. That enters the call in the thread's tree, and then has a
// *thunk* call the function. The thunk's return address takes the place of the caller's, so stack arguments stay where
// they are. Each call site has a thunk of its own, which knows for good where to return to. Nothing that the program
// needs is kept per call, so no longjmp, stack switch or second return can go astray, and the unwinder can follow a
// thunk as it does any frame.
//
// A call that is only counted, on a path that is known, is dealt with here. All others go to wrapped_calls.cpp, which does
// the same at more length. Every register but the flags is kept, since a compiler that knows the callee relies on it.

#include "app/recorder/library/x86_64/sizes.h"
#include "app/recorder/shared/x86_64/red_zone.h"

#define THUNK (-16)
        .set    SAVED_r11, CAP_SAVED_R11
        .set    SAVED_rax, -32
        .set    SAVED_rcx, -40
        .set    SAVED_rdx, -48
        .set    SAVED_rsi, -56
        .set    SAVED_rdi, -64

        .text

        .macro  entry name
        .globl  \name
        .hidden \name
        .type   \name, @function
        .p2align 6
\name:
        .endm

        .macro  save first, rest:vararg
        mov     %\first, SAVED_\first(%rsp)
        .ifnb   \rest
        save    \rest
        .endif
        .endm

        .macro  restore first, rest:vararg
        mov     SAVED_\first(%rsp), %\first
        .ifnb   \rest
        restore \rest
        .endif
        .endm

// Shows the observer that a probe is running, as early as can be. Leaves the thread in %rax and its record in %rdx.
        .macro  begin_probe no_thread
        save    rax, rdx
        mov     capCurrentThread@gottpoff(%rip), %rax
        mov     %fs:(%rax), %rax
        test    %rax, %rax
        jz      \no_thread
        mov     CAP_THREAD_RECORD(%rax), %rdx
        movb    $1, CAP_RECORD_ACTIVITY(%rdx)
        .endm

// The record is in %rax.
        .macro  end_entry
        restore rcx, rdx, rsi, rdi, r11
        movb    $0, CAP_RECORD_ACTIVITY(%rax)
        restore rax
        .endm

// Thread::hash, of the frame in %rsi and the key in %r11. Leaves the parent in %ecx and the slot in %edx.
        .macro  hash
        mov     CAP_FRAME_NODE(%rsi), %ecx
        imul    $CAP_KEY_FACTOR, %r11, %rdx
        imul    $CAP_PARENT_FACTOR, %ecx, %edi
        shr     $24, %rdx
        add     %edi, %edx
        .endm

// Looks at one slot of the index. Leaves the node's number in %edx and its address in %rdi.
        .macro  try_slot other
        and     CAP_THREAD_MASK(%rax), %edx
        mov     CAP_THREAD_INDEX(%rax), %rdi
        mov     (%rdi, %rdx, 4), %edx
        try_node \other
        .endm

        .macro  try_node other
        mov     %rdx, %rdi
        shl     $CAP_NODE_SHIFT, %rdi
        add     CAP_THREAD_NODES(%rax), %rdi
        cmp     CAP_NODE_KEY(%rdi), %r11
        jne     \other
        cmp     CAP_NODE_PARENT(%rdi), %ecx
        jne     \other
        .endm

        .macro  try_later_slots found
        test    %edx, %edx
        jz      .Lin_full
        hash
        mov     %edx, -72(%rsp)
1:      incl    -72(%rsp)
        mov     -72(%rsp), %edx
        try_slot 2f
        jmp     \found
2:      test    %edx, %edx
        jnz     1b
        jmp     .Lin_full
        .endm

// In a large tree the index is slow to reach, so a counted parent, whose node has just been used, keeps eight children.
// What it has there is only a guess.
        .macro  child_place
        mov     CAP_FRAME_NODE(%rsi), %ecx
        imul    $CAP_KEY_FACTOR, %r11, %rdi
        shr     $30, %rdi
        and     $28, %edi
        add     CAP_THREAD_NODES(%rax), %rdi
        shl     $CAP_NODE_SHIFT, %rcx
        lea     CAP_NODE_CHILDREN(%rdi, %rcx), %rdi
        .endm

        .macro  ask_parent found, in_index
        cmpb    $0, CAP_FRAME_COUNTED(%rsi)
        je      \in_index
        child_place
        mov     (%rdi), %edx
        mov     %rdi, -80(%rsp)
        cmp     CAP_THREAD_NODES_END(%rax), %edx
        jae     3f
        mov     CAP_FRAME_NODE(%rsi), %ecx
        try_node 3f
        jmp     \found
3:      hash
        try_slot 5f
4:      mov     -80(%rsp), %rcx
        mov     %edx, (%rcx)
        jmp     \found
5:      try_later_slots 4b
        .endm

        .macro  fill_frame
        mov     %rsp, CAP_FRAME_STACK(%rsi)
        mov     %rcx, CAP_FRAME_RETURN(%rsi)
        mov     %rdx, CAP_FRAME_NODE(%rsi)
        mov     %r11, CAP_FRAME_KEY(%rsi)
        .endm

// Pushes a frame above %rsi that returns to %rcx. %rdx has its node, and the bytes that follow that in a frame.
        .macro  push_frame
        add     $CAP_FRAME_SIZE, %rsi
1:      fill_frame
        mov     %rsi, CAP_THREAD_TOP(%rax)
        // A signal handler that ran before the frame was published has used its place.
        cmp     CAP_FRAME_STACK(%rsi), %rsp
        jne     1b
        incq    CAP_NODE_CALLS(%rdi)
        incq    CAP_THREAD_COUNTED_CALLS(%rax)
        mov     CAP_THREAD_RECORD(%rax), %rax
        mov     %edx, CAP_RECORD_CURRENT(%rax)
        .endm

// Calls function(slot, %r11), which changes no vector register, from below what lies in the red zone.
        .macro  tell function
        lea     -72(%rsp), %rsp
        .cfi_adjust_cfa_offset 72
        push    %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset %rbp, 0
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        push    %r8
        push    %r9
        push    %r10
        and     $-16, %rsp
        lea     80(%rbp), %rdi
        mov     %r11, %rsi
        call    \function
        mov     -8(%rbp), %r8
        mov     -16(%rbp), %r9
        mov     -24(%rbp), %r10
        leave
        .cfi_def_cfa %rsp, 80
        .cfi_restore %rbp
        lea     72(%rsp), %rsp
        .cfi_def_cfa_offset 8
        .endm

        .macro  go_to_thunk
        add     $8, %rsp
        .cfi_def_cfa_offset 0
        jmp     *THUNK-8(%rsp)
        .cfi_def_cfa_offset 8
        .endm

// %r11 is the call's key, and the red zone holds the function to run and the caller's %r11.
entry capCount
        .cfi_startproc
        begin_probe .Lin_without_thread
        save    rcx, rsi, rdi
        mov     CAP_THREAD_STATE_WORD(%rax), %rcx
        mov     CAP_THREAD_NOT_FORKED(%rax), %rdx
        mov     (%rcx), %ecx
        and     (%rdx), %ecx
        cmp     CAP_THREAD_COUNTING_STATE(%rax), %ecx
        jne     .Lin_full
        mov     CAP_THREAD_TOP(%rax), %rsi
        cmpq    $-1, CAP_FRAME_SIZE + CAP_FRAME_KEY(%rsi)
        je      .Lin_full                       // The last frame of the array.

        // Is the latest call still under way? See relateWrapped.
        mov     CAP_FRAME_STACK(%rsi), %rdx
        cmp     %rdx, %rsp
        jae     .Ltail_call
        mov     %rdx, %rcx
        xor     %rsp, %rcx
        cmp     $4096, %rcx
        jae     .Lother_page
.Lreadable:
        mov     (%rdx), %rdx
        cmp     CAP_FRAME_RETURN(%rsi), %rdx
        jne     .Lin_full

.Lis_called:
        mov     (%rsp), %rcx
        mov     %ecx, %edx
        and     $4 * (CAP_THUNK_INDEX_SIZE - 1), %edx
        lea     capThunkIndex(%rip), %rdi
        mov     (%rdi, %rdx), %edx
        lea     capReturnAddresses(%rip), %rdi
        cmp     (%rdi, %rdx, 8), %rcx
        jne     .Llater_thunks
.Lhas_thunk:
        shl     $4, %edx
        lea     capThunks(%rip), %rdi
        add     %rdi, %rdx
        mov     %rdx, THUNK(%rsp)

        cmpb    $0, CAP_THREAD_IS_LARGE(%rax)
        jne     .Llarge
.Lin_index:
        hash
        try_slot .Llater_nodes
.Lhas_node:
        cmpb    $0, CAP_NODE_CREDIT(%rdi)
        jne     .Lin_full
        mov     $0x0101 << 32, %rcx             // Wrapped and counted.
        or      %rcx, %rdx
        mov     THUNK(%rsp), %rcx
        add     $CAP_THUNK_CALL_SIZE, %rcx
        mov     %rcx, (%rsp)
        push_frame
        end_entry
        go_to_thunk

.Lother_page:
        mov     %rdx, %rcx
        sub     CAP_THREAD_STACK_LOW(%rax), %rcx
        cmp     CAP_THREAD_STACK_SIZE(%rax), %rcx
        jb      .Lreadable
        jmp     .Lis_called

.Llater_thunks:
        mov     %ecx, -72(%rsp)
1:      test    %edx, %edx
        jz      .Lin_full
        addl    $4, -72(%rsp)
        mov     -72(%rsp), %edx
        and     $4 * (CAP_THUNK_INDEX_SIZE - 1), %edx
        lea     capThunkIndex(%rip), %rdi
        mov     (%rdi, %rdx), %edx
        lea     capReturnAddresses(%rip), %rdi
        cmp     (%rdi, %rdx, 8), %rcx
        jne     1b
        jmp     .Lhas_thunk

.Llater_nodes:
        try_later_slots .Lhas_node

.Llarge:
        ask_parent .Lhas_node, .Lin_index

.Ltail_call:
        jne     .Lin_full
        mov     (%rsp), %rcx
        cmp     CAP_FRAME_RETURN(%rsi), %rcx
        jne     .Lin_full
        movzwl  CAP_FRAME_COUNTED(%rsi), %ecx   // With the number of tail calls above it.
        cmp     $CAP_MOST_TAIL_CALLS << 8, %ecx
        jb      1f
        test    %cl, %cl
        jz      .Lin_full
        sub     $CAP_FRAME_SIZE, %rsi
1:      cmpb    $0, CAP_THREAD_IS_LARGE(%rax)
        jne     .Llarge_tail
.Ltail_in_index:
        hash
        try_slot .Llater_tail_nodes
.Lhas_tail_node:
        cmpb    $0, CAP_NODE_CREDIT(%rdi)
        jne     .Lin_full
        movzbl  CAP_FRAME_TAIL_CALLS(%rsi), %ecx
        shl     $16, %ecx
        add     $0x010101, %ecx
        shl     $32, %rcx
        or      %rcx, %rdx
        mov     (%rsp), %rcx
        push_frame
        end_entry
.Lto_function:
        jmp     *CAP_TARGET(%rsp)

.Llater_tail_nodes:
        try_later_slots .Lhas_tail_node

.Llarge_tail:
        ask_parent .Lhas_tail_node, .Ltail_in_index

.Lin_without_thread:
        save    rcx, rsi, rdi
.Lin_full:
        tell    capEnterWrapped
        test    %rax, %rax
        mov     %rax, THUNK(%rsp)
        restore rax, rcx, rdx, rsi, rdi, r11
        jz      .Lto_function
        go_to_thunk
        .cfi_endproc
        .size   capCount, . - capCount

// A thunk comes here, with the caller's return address back in its place. A counted call's end changes no figure, so it
// need not catch up with a stop or a restart.
entry capLeave
        .cfi_startproc
        begin_probe .Lout_without_thread
        save    rcx
        mov     CAP_THREAD_TOP(%rax), %rcx
        cmp     CAP_FRAME_STACK(%rcx), %rsp
        jne     .Lout_full
1:      cmpb    $0, CAP_FRAME_COUNTED(%rcx)
        je      .Lout_full
        sub     $CAP_FRAME_SIZE, %rcx
        cmp     CAP_FRAME_STACK(%rcx), %rsp
        je      1b
        mov     %rcx, CAP_THREAD_TOP(%rax)
        mov     CAP_FRAME_NODE(%rcx), %ecx
        mov     %ecx, CAP_RECORD_CURRENT(%rdx)
        restore rax, rcx
        movb    $0, CAP_RECORD_ACTIVITY(%rdx)
        restore rdx
        ret

.Lout_without_thread:
        save    rcx
.Lout_full:
        save    rsi, rdi, r11
        tell    capLeaveWrapped
        restore rax, rcx, rdx, rsi, rdi, r11
        ret
        .cfi_endproc
        .size   capLeave, . - capLeave

// As capCount, for a function that looks at its return address. A patched function that has jumped to it gives up its
// thunk, and ends at the thread's next call or return.
entry capPass
        .cfi_startproc
        save    rax, rcx
        mov     (%rsp), %rax
        lea     capThunks(%rip), %rcx
        sub     %rcx, %rax
        cmp     $CAP_THUNK_COUNT * CAP_THUNK_SIZE, %rax
        jae     1f
        shr     $4, %eax
        lea     capReturnAddresses(%rip), %rcx
        mov     (%rcx, %rax, 8), %rax
        mov     %rax, (%rsp)
1:      restore rax, rcx, r11
        jmp     *CAP_TARGET(%rsp)
        .cfi_endproc
        .size   capPass, . - capPass

// An import's stub comes here with its number in %r11. The function gets the index of the import's relocation there:
// while the slot is unbound, the table that mold writes expects that, and nothing else may rely on %r11 across an import.
entry capImport
        .cfi_startproc
        save    rax
        shl     $CAP_IMPORT_SHIFT, %r11d
        lea     capImports(%rip), %rax
        add     %rax, %r11
        mov     CAP_IMPORT_TARGET(%r11), %rax
        mov     %rax, CAP_TARGET(%rsp)
        mov     CAP_IMPORT_RELOCATION(%r11), %eax
        mov     %rax, CAP_SAVED_R11(%rsp)
        restore rax
        mov     CAP_IMPORT_KEY(%r11), %r11
        test    %r11, %r11
        jnz     capCount
        jmp     capPass
        .cfi_endproc
        .size   capImport, . - capImport

// For hand-written assembly: `call _penter` first thing. The rest of the function is then what gets wrapped.
        .globl  _penter
        .type   _penter, @function
        .p2align 4
_penter:
        .cfi_startproc
        pop     %r11
        mov     %r11, CAP_TARGET(%rsp)
        jmp     capCount
        .cfi_endproc
        .size   _penter, . - _penter

// A jump of fixed size, which also spares the assembler from trying a shorter form for each.
        .macro  jump target
        .byte   0xe9
        .long   \target - . - 4
        .endm

entry capStubs
        .cfi_startproc
        .set    number, 0
        .rept   CAP_IMPORT_COUNT
        mov     $number, %r11d
        jump    capImport
        int3
        .set    number, number + 1
        .endr
        .cfi_endproc
        .size   capStubs, . - capStubs

entry capThunks
        .cfi_startproc
        // A thunk has no stack of its own, but unwinders tell frames apart by their frame address. So that is given as
        // %rsp + 8, or as %rsp + 16 after the push: DW_CFA_def_cfa_expression: breg7 8, breg16 0, lit15, and, lit10, ge,
        // lit3, shl, plus. The caller's %rsp is spelled out: DW_CFA_val_offset %rsp, -8.
        .cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3a, 0x2a, 0x33, 0x24, 0x22
        .cfi_escape 0x14, 7, 1
        // The return address is where the thunk's push reads it, at thunk + 10 + the displacement at thunk + 6:
        // DW_CFA_expression %rip: THUNK, plus_uconst 6, deref, const1s 32, shl, const1s 32, shr, THUNK, plus,
        // plus_uconst 10, where THUNK is breg16 0, const1s -16, and. Valgrind warns of dup and deref_size.
        .cfi_escape 0x10, 16, 22, 0x80, 0, 0x09, 0xf0, 0x1a, 0x23, 6, 0x06, 0x09, 32, 0x24, 0x09, 32, 0x25
        .cfi_escape 0x80, 0, 0x09, 0xf0, 0x1a, 0x22, 0x23, 10
        .set    number, 0
        .rept   CAP_THUNK_COUNT
        call    *CAP_TARGET-8(%rsp)
        pushq   capReturnAddresses + 8 * number(%rip)
        jump    capLeave
        int3
        .set    number, number + 1
        .endr
        .cfi_endproc
        .size   capThunks, . - capThunks

        .section .note.GNU-stack, "", @progbits

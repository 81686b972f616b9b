// The steps that probes.S is made of.

#include "app/recorder/library/x86_64/sizes.h"
#include "app/recorder/shared/x86_64/red_zone.h"

#define THUNK (-16)
        .set    SAVED_r11, CAP_SAVED_R11
        .set    SAVED_rax, -32
        .set    SAVED_rcx, -40
        .set    SAVED_rdx, -48
        .set    SAVED_rsi, -56
        .set    SAVED_rdi, -64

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

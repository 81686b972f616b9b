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

#include "app/recorder/library/x86_64/probe_macros.inc"

        .text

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

        .section .note.GNU-stack, "", @progbits

// Times a call of a function that was not compiled for it.
//
// A patched import jumps to its stub, and from there to capWrap, which tells the recorder and then has a *thunk* call
// the function. The thunk's return address takes the place of the caller's, so stack arguments stay where they are.
// Each call site has a thunk of its own, which knows for good where to return to. Nothing is kept per call, so no
// longjmp, stack switch or second return can go astray, and the unwinder can follow a thunk as it does any frame.

#include "app/recorder/library/x86_64/sizes.h"

        .text

        .macro  entry name
        .globl  \name
        .hidden \name
        .type   \name, @function
        .p2align 4
\name:
        .endm

// Saves what may hold an argument or a result. -8(%rbp) is free for use, and -16(%rbp) is %r11.
        .macro  save
        push    %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        sub     $80, %rsp
        and     $-16, %rsp
        mov     %r11, -16(%rbp)
        mov     %rax, -24(%rbp)
        mov     %rdi, -32(%rbp)
        mov     %rsi, -40(%rbp)
        mov     %rdx, -48(%rbp)
        mov     %rcx, -56(%rbp)
        mov     %r8, -64(%rbp)
        mov     %r9, -72(%rbp)
        mov     %r10, -80(%rbp)
        .endm

        .macro  restore
        mov     -24(%rbp), %rax
        mov     -32(%rbp), %rdi
        mov     -40(%rbp), %rsi
        mov     -48(%rbp), %rdx
        mov     -56(%rbp), %rcx
        mov     -64(%rbp), %r8
        mov     -72(%rbp), %r9
        mov     -80(%rbp), %r10
        leave
        .cfi_def_cfa %rsp, 8
        .cfi_restore %rbp
        .endm

// Calls quick(slot, %r11), and if that returns zero, careful(slot, %r11). Neither changes a vector register.
        .macro  tell quick, careful
        lea     8(%rbp), %rdi
        mov     %r11, %rsi
        call    \quick
        test    %rax, %rax
        jnz     1f
        lea     8(%rbp), %rdi
        mov     -16(%rbp), %rsi
        call    \careful
1:
        .endm

// For hand-written assembly: `call _penter` first thing. The rest of the function is then what gets wrapped.
        .globl  _penter
        .type   _penter, @function
        .p2align 4
_penter:
        .cfi_startproc
        pop     %r11
        .cfi_endproc
        .size   _penter, . - _penter

// %r11 is the number of an import, or an address in a function that called _penter.
entry capWrap
        .cfi_startproc
        save
        tell    capEnterQuickly, capEnterCarefully
        mov     %rax, %r11
        mov     %rdx, -8(%rbp)
        test    %rdx, %rdx
        restore
        jnz     2f
        jmp     *%r11
2:      add     $8, %rsp
        .cfi_def_cfa_offset 0
        jmp     *-24(%rsp)                      // In the red zone, which signals leave alone.
        .cfi_endproc
        .size   capWrap, . - capWrap

// %r11 is the caller's return address.
entry capUnwrap
        .cfi_startproc
        .cfi_def_cfa_offset 0
        .cfi_register %rip, %r11
        push    %r11
        .cfi_def_cfa_offset 8
        .cfi_offset %rip, -8
        save
        tell    capLeaveQuickly, capLeaveCarefully
        restore
        ret
        .cfi_endproc
        .size   capUnwrap, . - capUnwrap

// Calls %rsi(%rdi) on the stack that ends at %rdx, if that is not zero, keeping the x87, SSE, AVX and AVX-512 registers.
#define VECTOR_STATE 0xe7
#define VECTOR_STATE_SIZE 2688
entry capCallOnStack
        .cfi_startproc
        push    %rbp
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        test    %rdx, %rdx
        cmovnz  %rdx, %rsp
        sub     $VECTOR_STATE_SIZE, %rsp
        and     $-64, %rsp
        cmpb    $0, capHasXsave(%rip)
        je      1f
        xor     %edx, %edx
        .irp    offset, 512, 520, 528, 536, 544, 552, 560, 568
        mov     %rdx, \offset(%rsp)             // xrstor refuses a header with stray bits.
        .endr
        mov     $VECTOR_STATE, %eax
        xsave   (%rsp)
        call    *%rsi
        mov     $VECTOR_STATE, %eax
        xor     %edx, %edx
        xrstor  (%rsp)
        jmp     2f
1:      fxsave  (%rsp)
        call    *%rsi
        fxrstor (%rsp)
2:      leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   capCallOnStack, . - capCallOnStack

// An unbound import's first call comes here from its stub, with %r11 at the jump that brought it. It goes on to where
// the slot led, with the relocation's index in %r11: the table that mold writes expects that, and the others ignore it.
entry capBind
        .cfi_startproc
        push    %rax
        .cfi_adjust_cfa_offset 8
        lea     capStubs + CAP_STUB_BIND_OFFSET(%rip), %rax
        sub     %rax, %r11
        lea     capImports(%rip), %rax
        lea     (%rax, %r11, CAP_IMPORT_SIZE / CAP_STUB_SIZE), %rax
        mov     CAP_IMPORT_RELOCATION(%rax), %r11d
        mov     CAP_IMPORT_BINDER(%rax), %rax
        xchg    %rax, (%rsp)
        add     $8, %rsp
        .cfi_adjust_cfa_offset -8
        jmp     *-8(%rsp)
        .cfi_endproc
        .size   capBind, . - capBind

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
        jump    capWrap
        jump    capBind
        .set    number, number + 1
        .endr
        .cfi_endproc
        .size   capStubs, . - capStubs

entry capThunks
        .cfi_startproc
        // A thunk has no stack of its own, but unwinders tell frames apart by their frame address. So that is given as
        // %rsp + 8, and the caller's %rsp is spelled out: DW_CFA_val_offset %rsp, -8.
        .cfi_escape 0x14, 7, 1
        // The return address is where the thunk's mov reads it, at thunk + 10 + the displacement at thunk + 6:
        // DW_CFA_expression %rip: breg16 0, const1s -16, and, dup, plus_uconst 6, deref_size 4, plus, plus_uconst 10.
        .cfi_escape 0x10, 16, 13, 0x80, 0, 0x09, 0xf0, 0x1a, 0x12, 0x23, 6, 0x94, 4, 0x22, 0x23, 10
        .set    number, 0
        .rept   CAP_THUNK_COUNT
        call    *%r11
        mov     capReturnAddresses + 8 * number(%rip), %r11
        jump    capUnwrap
        int3
        .set    number, number + 1
        .endr
        .cfi_endproc
        .size   capThunks, . - capThunks

        .section .note.GNU-stack, "", @progbits

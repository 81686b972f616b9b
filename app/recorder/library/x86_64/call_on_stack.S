// Calls %rsi(%rdi) on the stack that ends at %rdx, if that is not zero, keeping the x87, SSE, AVX and AVX-512 registers.
#define VECTOR_STATE 0xe7
#define VECTOR_STATE_SIZE 2688
        .text
        .globl  capCallOnStack
        .hidden capCallOnStack
        .type   capCallOnStack, @function
capCallOnStack:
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

        .section .note.GNU-stack, "", @progbits

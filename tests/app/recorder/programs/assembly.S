// double scaled(double x, long a, ..., long g) = x * (a + f + g), with g on the stack, by way of a second routine.
        .text
        .globl  scaled
        .type   scaled, @function
scaled:
        call    _penter@PLT
        add     %r9, %rdi
        add     8(%rsp), %rdi
        sub     $8, %rsp
        call    multiply
        add     $8, %rsp
        ret
        .size   scaled, . - scaled

multiply:
        call    *_penter@GOTPCREL(%rip)
        cvtsi2sd %rdi, %xmm1
        mulsd   %xmm1, %xmm0
        ret

        .section .note.GNU-stack, "", @progbits

// Functions whose first bytes are traps for a patch. Each takes and returns a long.

        .text
        .macro  function name
        .globl  \name
        .type   \name, @function
        .p2align 4
\name:
        .cfi_startproc
        .endm
        .macro  end name
        .cfi_endproc
        .size   \name, . - \name
        .endm

function tiny
        mov     %edi, %eax
        ret
end tiny

function relative
        addq    $3, total(%rip)
        mov     total(%rip), %rax
        ret
end relative

function branches
        test    %edi, %edi
        jz      1f
        lea     7(%rdi), %eax
        ret
1:      mov     $-1, %eax
        ret
end branches

// Its call is among the first five bytes.
function callsFirst
        push    %rbx
        .cfi_adjust_cfa_offset 8
        call    mayThrow
        pop     %rbx
        .cfi_adjust_cfa_offset -8
        ret
end callsFirst

function loops
        shr     %rdi
        jnz     loops
        lea     1(%rdi), %rax
        ret
end loops

function loopsFromAfar
        shr     %rdi
        lea     1(%rdi), %rax
        .fill   160, 1, 0x90
        jnz     loopsFromAfar
        ret
end loopsFromAfar

function entered
        inc     %edi
.Lsecond_entry:
        lea     1(%rdi), %eax
        ret
end entered

function enters
        add     $100, %rdi
        jmp     .Lsecond_entry
end enters

function returnsCarry
        cmp     $5, %rdi
        mov     %rdi, %rax
        ret
end returnsCarry

function readsCarry
        push    %rbx
        .cfi_adjust_cfa_offset 8
        mov     %rdi, %rbx
        call    returnsCarry
        adc     $0, %rax
        pop     %rbx
        .cfi_adjust_cfa_offset -8
        ret
end readsCarry

// Keeps a value in every register across a call, and on a stack that is not aligned.
function keepsRegisters
        .irp    name, rax, rcx, rdx, rsi, r8, r9, r10, r11
        lea     1(%rdi), %\name
        .endr
        movq    %rdi, %xmm9
        call    touchesNothing
        .irp    name, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        lea     (%\name, %rax, 2), %rax
        .endr
        movq    %xmm9, %rcx
        add     %rcx, %rax
        ret
end keepsRegisters

function touchesNothing
        endbr64
        nopl    1(%rax, %rax)
        ret
end touchesNothing

        .data
total:  .quad   0

        .section .note.GNU-stack, "", @progbits

// A stub for each import, and a thunk for each call site. See probes.S.

#include "app/recorder/library/x86_64/probe_macros.inc"

        .text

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

#include "textflag.h"

// The frame makes the assembler save BP. Go restores R14 and X15 after any function in assembly.
TEXT ·enter(SB), 0, $8-8
	MOVQ frame+0(FP), R15
	MOVQ (R15), AX
	CALL AX
	RET

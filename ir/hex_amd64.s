#include "textflag.h"

// SPLAT fills a register with a 32-bit value.
#define SPLAT(value, y) \
	MOVL         $value, AX \
	VMOVD        AX, X0     \
	VPBROADCASTD X0, y

// PAIRS turns 32 digits into 16 words of one byte each, and sets bits of Y7 if one is no digit.
// Each is read both as a number and as a letter. The wrong reading is out of range, and so the greater.
#define PAIRS(digits, y) \
	VMOVDQU    digits, y   \
	VPOR       Y9, y, Y2   \
	VPSUBB     Y10, Y2, Y2 \
	VPSUBB     Y8, y, y    \
	VPSUBUSB   Y11, y, Y3  \
	VPSUBUSB   Y12, Y2, Y4 \
	VPMINUB    Y3, Y4, Y3  \
	VPOR       Y3, Y7, Y7  \
	VPADDB     Y13, Y2, Y2 \
	VPMINUB    Y2, y, y    \
	VPMADDUBSW Y14, y, y

// func decodeAVX2(data, digits []byte) bool
TEXT ·decodeAVX2(SB), NOSPLIT, $0-49
	MOVQ data_base+0(FP), DI
	MOVQ data_len+8(FP), CX
	MOVQ digits_base+24(FP), SI
	SPLAT(0x30303030, Y8)  // '0'
	SPLAT(0x20202020, Y9)  // the bit of lower case
	SPLAT(0x61616161, Y10) // 'a'
	SPLAT(0x09090909, Y11) // '9' - '0'
	SPLAT(0x05050505, Y12) // 'f' - 'a'
	SPLAT(0x0a0a0a0a, Y13) // the value of 'a'
	SPLAT(0x01100110, Y14) // the weights of two digits
	VPXOR Y7, Y7, Y7

loop:
	PREFETCHT0 2048(SI) // the processor's own prefetcher stops at the end of a page
	PAIRS(0(SI), Y0)
	PAIRS(32(SI), Y1)
	VPACKUSWB  Y1, Y0, Y0
	VPERMQ     $0xd8, Y0, Y0 // packing works on each half apart
	VMOVDQU    Y0, (DI)
	ADDQ       $64, SI
	ADDQ       $32, DI
	SUBQ       $32, CX
	JNZ        loop

	VPTEST Y7, Y7
	SETEQ  ret+48(FP)
	VZEROUPPER
	RET

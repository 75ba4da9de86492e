	.file	"chains.c"
	.text
	.p2align 4
	.type	offload__find_context, @function
offload__find_context:
.LFB24:
	.cfi_startproc
	subq	$8, %rsp
	.cfi_def_cfa_offset 16
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	addq	$8, %rsp
	.cfi_def_cfa_offset 8
	addq	$112+offload__self@dtpoff, %rax
	ret
	.cfi_endproc
.LFE24:
	.size	offload__find_context, .-offload__find_context
	.p2align 4
	.type	offload__runner_count, @function
offload__runner_count:
.LFB85:
	.cfi_startproc
	pushq	%r13
	.cfi_def_cfa_offset 16
	.cfi_offset 13, -16
	movq	%rdx, %rax
	pushq	%r12
	.cfi_def_cfa_offset 24
	.cfi_offset 12, -24
	subq	%rsi, %rax
	movq	%rdx, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 32
	.cfi_offset 6, -32
	movq	%rax, %xmm0
	movq	%rsi, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 40
	.cfi_offset 3, -40
	subq	$72, %rsp
	.cfi_def_cfa_offset 112
	movq	56(%rdi), %r13
	movdqu	(%rcx), %xmm1
	movdqu	16(%rcx), %xmm2
	movdqu	32(%rcx), %xmm3
	movq	%r13, %xmm4
	movq	(%rcx), %rbx
	movaps	%xmm1, 16(%rsp)
	punpcklqdq	%xmm4, %xmm0
	movaps	%xmm2, 32(%rsp)
	movaps	%xmm0, (%rsp)
	movaps	%xmm3, 48(%rsp)
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movdqa	(%rsp), %xmm0
	movq	%rbp, offload__self@dtpoff(%rax)
	movq	$0, 168+offload__self@dtpoff(%rax)
	movups	%xmm0, 24+offload__self@dtpoff(%rax)
	testq	%rbx, %rbx
	jle	.L4
	movq	%rbx, %rax
	movq	%rbp, %rcx
	cqto
	idivq	%r13
	imulq	%rax, %rcx
	cmpq	%rdx, %rbp
	cmovg	%rdx, %rbp
	imulq	%r12, %rax
	addq	%rbp, %rcx
	cmpq	%rdx, %r12
	cmovg	%rdx, %r12
	addq	%r12, %rax
	cmpq	%rax, %rcx
	jge	.L4
	movq	48(%rsp), %rdx
	movq	24(%rsp), %rsi
	movq	40(%rsp), %r11
	movq	32(%rsp), %r9
	leaq	(%rdx,%rcx,4), %rdi
	leaq	(%rsi,%rcx,8), %r8
	leaq	(%rdx,%rax,4), %r10
	.p2align 4,,10
	.p2align 3
.L9:
	movq	(%r8), %rsi
	xorl	%edx, %edx
	movl	$0, (%rdi)
	movq	%rsi, %rax
	divq	%r9
	movq	(%r11,%rdx,8), %rax
	testq	%rax, %rax
	je	.L7
	xorl	%edx, %edx
	.p2align 4,,10
	.p2align 3
.L8:
	xorl	%ecx, %ecx
	cmpq	%rsi, 8(%rax)
	movq	(%rax), %rax
	sete	%cl
	addl	%ecx, %edx
	testq	%rax, %rax
	jne	.L8
	movl	%edx, (%rdi)
.L7:
	addq	$4, %rdi
	addq	$8, %r8
	cmpq	%r10, %rdi
	jne	.L9
.L4:
	addq	$72, %rsp
	.cfi_def_cfa_offset 40
	popq	%rbx
	.cfi_def_cfa_offset 32
	popq	%rbp
	.cfi_def_cfa_offset 24
	popq	%r12
	.cfi_def_cfa_offset 16
	popq	%r13
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE85:
	.size	offload__runner_count, .-offload__runner_count
	.section	.text.unlikely,"ax",@progbits
	.type	offload__give_spares, @function
offload__give_spares:
.LFB63:
	.cfi_startproc
	movq	%rdi, %r8
	leaq	8(%rsi), %rdx
	movl	$4, %ecx
	xorl	%r9d, %r9d
.L20:
	movq	(%rdx), %rax
	testq	%rax, %rax
	je	.L18
	movq	%r9, %rsi
	xchgq	(%rdx), %rsi
	leaq	-1(%rsi), %rax
	testq	%rsi, %rsi
	je	.L18
	movzwl	%ax, %esi
	shrq	$16, %rax
	shrq	%cl, %rsi
	imulq	$520, %rax, %rax
	movq	%rsi, %rdi
	andl	$63, %esi
	shrq	$6, %rdi
	addq	%r8, %rax
	incq	%rdi
	lock btrq	%rsi, (%rax,%rdi,8)
	jnc	.L18
	lock decq	(%rax)
.L18:
	incl	%ecx
	addq	$16, %rdx
	cmpl	$16, %ecx
	jne	.L20
	ret
	.cfi_endproc
.LFE63:
	.size	offload__give_spares, .-offload__give_spares
	.type	offload__give_run, @function
offload__give_run:
.LFB67:
	.cfi_startproc
	movq	(%rdi), %rcx
.L29:
	movq	%rcx, %rdx
	shrq	$32, %rdx
	cmpq	$16, %rdx
	jbe	.L35
	subq	$16, %rdx
	movq	%rcx, %rsi
	movq	%rdx, %rax
	salq	$32, %rax
	subq	%rax, %rsi
	movq	%rcx, %rax
	lock cmpxchgq	%rsi, (%rdi)
	jne	.L33
	imulq	$520, %rdx, %rdx
	addq	%rdi, %rdx
.L30:
	lock decq	(%rdi)
	addq	$520, %rdi
	cmpq	%rdx, %rdi
	jne	.L30
	movb	$1, %al
	ret
.L33:
	movq	%rax, %rcx
	jmp	.L29
.L35:
	xorl	%eax, %eax
	ret
	.cfi_endproc
.LFE67:
	.size	offload__give_run, .-offload__give_run
	.type	offload__unwind, @function
offload__unwind:
.LFB32:
	.cfi_startproc
	pushq	%rax
	.cfi_def_cfa_offset 16
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movl	$1, %esi
	movq	144+offload__self@dtpoff(%rax), %rdi
	call	longjmp@PLT
	.cfi_endproc
.LFE32:
	.size	offload__unwind, .-offload__unwind
	.type	offload__stop, @function
offload__stop:
.LFB42:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbx
	.cfi_def_cfa_offset 48
	.cfi_offset 3, -48
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movq	152+offload__self@dtpoff(%rax), %rdi
	addq	$offload__self@dtpoff, %rax
	testq	%rdi, %rdi
	je	.L39
	movq	160(%rax), %rsi
	cmpq	%rdi, %rsi
	je	.L39
	movq	(%rsi), %rax
	subq	$256, %rax
	andq	$-16, %rax
	subq	$8, %rax
	movq	%rax, (%rsi)
	xorl	%eax, %eax
	movq	%rax, 8(%rsi)
	leaq	offload__unwind(%rip), %rax
	movq	%rax, 16(%rsi)
#APP
# 53 "/tmp/offload4j-compile11739662926722815265/include/offload/layers/fibers.h" 1
	lea 1f(%rip), %rax
mov %rsp, (%rdi)
 mov %rbp, 8(%rdi)
 mov %rax, 16(%rdi)
mov (%rsi), %rsp
 mov 8(%rsi), %rbp
 jmp *16(%rsi)
1:
# 0 "" 2
#NO_APP
.L39:
	call	offload__unwind
	.cfi_endproc
.LFE42:
	.size	offload__stop, .-offload__stop
	.text
	.p2align 4
	.type	offload__enter, @function
offload__enter:
.LFB46:
	.cfi_startproc
	pushq	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset 6, -16
	movslq	%r9d, %r9
	movq	%rsp, %rbp
	.cfi_def_cfa_register 6
	pushq	%r14
	pushq	%r12
	pushq	%rbx
	subq	$376, %rsp
	.cfi_offset 14, -24
	.cfi_offset 12, -32
	.cfi_offset 3, -40
	movdqu	(%r8,%r9,8), %xmm7
	movq	%rdx, -336(%rbp)
	movq	%rdi, -328(%rbp)
	movq	16(%r8,%r9,8), %r12
	movq	%rsp, %rax
	movq	%xmm7, %rdx
	movq	%rsi, -248(%rbp)
	movq	%rcx, -344(%rbp)
	movq	%r8, -256(%rbp)
	movaps	%xmm7, -320(%rbp)
	testq	%rdx, %rdx
	jne	.L45
.L51:
	movq	-248(%rbp), %r14
	movq	%rax, -304(%rbp)
	movq	48(%r14), %rax
	movq	%rax, -296(%rbp)
	addq	$72, %rax
	andq	$-16, %rax
	subq	%rax, %rsp
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	leaq	63(%rsp), %rbx
	andq	$-64, %rbx
	addq	$offload__self@dtpoff, %rax
	cmpq	%r14, %rax
	leaq	56(%rax), %rcx
	setnb	%dl
	cmpq	%rcx, %r14
	setnb	%cl
	orb	%cl, %dl
	je	.L48
	movq	%rax, %rdx
	subq	%r14, %rdx
	addq	$56, %rdx
	cmpq	$24, %rdx
	jbe	.L48
	movdqu	(%r14), %xmm3
	movups	%xmm3, 40(%rax)
	movdqu	24(%r14), %xmm5
	movaps	%xmm3, -272(%rbp)
	movaps	%xmm5, 64(%rax)
	movq	16(%r14), %rdx
	movaps	%xmm5, -288(%rbp)
	movq	%rdx, 56(%rax)
	movq	40(%r14), %rdx
	movq	%rdx, 80(%rax)
.L52:
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movq	-256(%rbp), %rdi
	movdqa	-320(%rbp), %xmm1
	movq	%rdi, 176+offload__self@dtpoff(%rax)
	leaq	-240(%rbp), %rdi
	movq	%r12, 128+offload__self@dtpoff(%rax)
	movq	%rbx, 136+offload__self@dtpoff(%rax)
	movq	%rdi, 144+offload__self@dtpoff(%rax)
	movaps	%xmm1, 112+offload__self@dtpoff(%rax)
	call	_setjmp@PLT
	testl	%eax, %eax
	je	.L54
.L57:
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	pxor	%xmm0, %xmm0
	addq	$offload__self@dtpoff, %rax
	movq	160(%rax), %rdi
	movups	%xmm0, 136(%rax)
	movq	$0, 152(%rax)
	testq	%rdi, %rdi
	je	.L58
	movq	$0, 160(%rax)
	leaq	offload__idle_stacks(%rip), %rdx
	xorl	%ecx, %ecx
	leaq	2048(%rdx), %rsi
.L59:
	movq	%rcx, %rax
	lock cmpxchgq	%rdi, (%rdx)
	jne	.L64
.L58:
	movq	-304(%rbp), %rsp
	leaq	-24(%rbp), %rsp
	popq	%rbx
	popq	%r12
	popq	%r14
	popq	%rbp
	.cfi_remember_state
	.cfi_def_cfa 7, 8
	ret
	.p2align 4,,10
	.p2align 3
.L54:
	.cfi_restore_state
	movq	-256(%rbp), %rcx
	movq	-344(%rbp), %rdx
	movq	-336(%rbp), %rsi
	movq	-248(%rbp), %rdi
	movq	-328(%rbp), %rax
	call	*%rax
	jmp	.L57
	.p2align 4,,10
	.p2align 3
.L48:
	movq	-248(%rbp), %rax
	movdqu	(%rax), %xmm2
	movdqu	16(%rax), %xmm1
	movdqu	32(%rax), %xmm0
	movaps	%xmm2, -400(%rbp)
	movaps	%xmm1, -384(%rbp)
	movaps	%xmm0, -368(%rbp)
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movdqa	-400(%rbp), %xmm2
	movdqa	-384(%rbp), %xmm1
	movdqa	-368(%rbp), %xmm0
	movups	%xmm2, 40+offload__self@dtpoff(%rax)
	movups	%xmm1, 56+offload__self@dtpoff(%rax)
	movups	%xmm0, 72+offload__self@dtpoff(%rax)
	jmp	.L52
	.p2align 4,,10
	.p2align 3
.L45:
	movq	(%rdx), %rcx
	cmpq	%rcx, %r12
	je	.L49
	xorq	%r12, %rcx
	shrq	$24, %rcx
	jne	.L49
	movq	%r12, 8(%rdx)
.L50:
	movq	%rax, %rsp
	leaq	-24(%rbp), %rsp
	popq	%rbx
	popq	%r12
	popq	%r14
	popq	%rbp
	.cfi_remember_state
	.cfi_def_cfa 7, 8
	ret
	.p2align 4,,10
	.p2align 3
.L49:
	.cfi_restore_state
	movq	(%rdx), %rdx
	cmpq	%rdx, %r12
	jne	.L51
	jmp	.L50
.L64:
	addq	$8, %rdx
	cmpq	%rsi, %rdx
	jne	.L59
	movl	$273022976, %esi
	call	munmap@PLT
	jmp	.L58
	.cfi_endproc
.LFE46:
	.size	offload__enter, .-offload__enter
	.p2align 4
	.type	offload__dispatch, @function
offload__dispatch:
.LFB48:
	.cfi_startproc
	testq	%r8, %r8
	je	.L69
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	andq	$-16, %r8
	leaq	offload__answer(%rip), %rax
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	subq	$8, %r8
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	subq	$184, %rsp
	.cfi_def_cfa_offset 240
	movq	%rdi, (%rsp)
	movq	%rsi, 8(%rsp)
	movq	%rdx, 16(%rsp)
	movq	%rcx, 24(%rsp)
	movl	%r9d, 32(%rsp)
	movq	%r8, 104(%rsp)
	movq	$0, 112(%rsp)
	movq	%rax, 120(%rsp)
	leaq	offload__call@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	leaq	40(%rsp), %rdi
	leaq	104(%rsp), %rsi
	movq	%rax, %rbp
	movq	%rsp, %rax
	movq	%rax, offload__call@dtpoff(%rbp)
#APP
# 53 "/tmp/offload4j-compile11739662926722815265/include/offload/layers/fibers.h" 1
	lea 1f(%rip), %rax
mov %rsp, (%rdi)
 mov %rbp, 8(%rdi)
 mov %rax, 16(%rdi)
mov (%rsi), %rsp
 mov 8(%rsi), %rbp
 jmp *16(%rsi)
1:
# 0 "" 2
#NO_APP
	movq	$0, offload__call@dtpoff(%rbp)
	addq	$184, %rsp
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L69:
	.cfi_restore 3
	.cfi_restore 6
	.cfi_restore 12
	.cfi_restore 13
	.cfi_restore 14
	.cfi_restore 15
	leaq	64(%rsi), %r8
	jmp	offload__enter
	.cfi_endproc
.LFE48:
	.size	offload__dispatch, .-offload__dispatch
	.p2align 4
	.type	offload__answer, @function
offload__answer:
.LFB47:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	pushq	%rbx
	.cfi_def_cfa_offset 48
	.cfi_offset 3, -48
	leaq	offload__call@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movq	offload__call@dtpoff(%rax), %rbx
	movq	8(%rbx), %rsi
	movq	(%rbx), %rdi
	movq	24(%rbx), %rcx
	movq	16(%rbx), %rdx
	movl	32(%rbx), %r9d
	leaq	64(%rsi), %r8
	call	offload__enter
	leaq	104(%rbx), %rdi
	leaq	40(%rbx), %rsi
#APP
# 53 "/tmp/offload4j-compile11739662926722815265/include/offload/layers/fibers.h" 1
	lea 1f(%rip), %rax
mov %rsp, (%rdi)
 mov %rbp, 8(%rdi)
 mov %rax, 16(%rdi)
mov (%rsi), %rsp
 mov 8(%rsi), %rbp
 jmp *16(%rsi)
1:
# 0 "" 2
#NO_APP
	popq	%rbx
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE47:
	.size	offload__answer, .-offload__answer
	.section	.text.unlikely
	.type	offload__track.constprop.0, @function
offload__track.constprop.0:
.LFB92:
	.cfi_startproc
	lock incq	256(%rdi)
	lock addq	$16, 264(%rdi)
	movq	272(%rdi), %rax
	leaq	272(%rdi), %rcx
.L73:
	movq	$-17, %rdx
	cmpq	%rdx, %rax
	cmovnb	%rax, %rdx
	lock cmpxchgq	%rdx, (%rcx)
	jne	.L73
	movq	280(%rdi), %rax
	leaq	280(%rdi), %rcx
.L74:
	movl	$16, %edx
	cmpq	%rdx, %rax
	cmovnb	%rax, %rdx
	lock cmpxchgq	%rdx, (%rcx)
	jne	.L74
	ret
	.cfi_endproc
.LFE92:
	.size	offload__track.constprop.0, .-offload__track.constprop.0
	.type	offload__search.constprop.0, @function
offload__search.constprop.0:
.LFB93:
	.cfi_startproc
	pushq	%r14
	.cfi_def_cfa_offset 16
	.cfi_offset 14, -16
	movq	%rsi, %r10
	movq	%rdi, %r11
	movabsq	$17179869185, %r14
	pushq	%r13
	.cfi_def_cfa_offset 24
	.cfi_offset 13, -24
	xorl	%r13d, %r13d
	pushq	%r12
	.cfi_def_cfa_offset 32
	.cfi_offset 12, -32
	movabsq	$-17179869184, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 40
	.cfi_offset 6, -40
	movq	%rdx, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 48
	.cfi_offset 3, -48
	leaq	65535(%rdx), %rbx
	shrq	$16, %rbx
	call	offload__give_spares
	movq	(%r10), %rdi
.L80:
	cmpq	%r13, %rbx
	je	.L106
	movq	%rdi, %r8
	movq	%rbp, %rsi
	movl	$65536, %eax
	salq	$16, %r8
	subq	%r8, %rsi
	cmpq	%rax, %rsi
	cmova	%rax, %rsi
	imulq	$520, %rdi, %rdx
	shrq	$4, %rsi
	addq	%r11, %rdx
	movl	%esi, %r9d
	movq	(%rdx), %rax
	addq	%r12, %rax
	cmpq	%rsi, %rax
	jnb	.L81
.L90:
	movl	$1, %eax
	lock xaddq	%rax, (%rdx)
	addq	%r12, %rax
	cmpq	%rsi, %rax
	jb	.L107
	jmp	.L104
.L81:
	movq	(%rdx), %rax
	testq	%rsi, %rsi
	je	.L85
.L86:
	movl	%eax, %ecx
	testl	%eax, %eax
	jne	.L108
	lock cmpxchgq	%r14, (%rdx)
	jne	.L86
	jmp	.L94
.L108:
	movq	(%rdx), %rax
	addq	%r12, %rax
	cmpq	%rsi, %rax
	jnb	.L85
	jmp	.L90
.L107:
	movl	%eax, %ecx
	cmpl	%esi, %eax
	jnb	.L85
	jmp	.L94
.L104:
	lock decq	(%rdx)
	jmp	.L85
.L93:
	orl	$63, %ecx
	incl	%ecx
	cmpl	%r9d, %ecx
	jb	.L91
	xorl	%ecx, %ecx
.L91:
	movl	%ecx, %eax
	shrl	$6, %eax
	incl	%eax
	movq	(%rdx,%rax,8), %rax
	notq	%rax
	shrq	%cl, %rax
	testq	%rax, %rax
	je	.L93
	bsfq	%rax, %rax
	addl	%eax, %ecx
	cmpl	%r9d, %ecx
	jnb	.L93
.L94:
	movl	%ecx, %eax
	movl	%ecx, %esi
	shrl	$6, %eax
	andl	$63, %esi
	incl	%eax
	lock btsq	%rsi, (%rdx,%rax,8)
	jc	.L91
	movq	%rdi, (%r10)
	movl	%ecx, %eax
	salq	$4, %rax
	leaq	(%rax,%r8), %rax
	jmp	.L79
.L85:
	incq	%rdi
	cmpq	%rdi, %rbx
	jne	.L96
	xorl	%edi, %edi
.L96:
	incq	%r13
	jmp	.L80
.L106:
	orq	$-1, %rax
.L79:
	popq	%rbx
	.cfi_def_cfa_offset 40
	popq	%rbp
	.cfi_def_cfa_offset 32
	popq	%r12
	.cfi_def_cfa_offset 24
	popq	%r13
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE93:
	.size	offload__search.constprop.0, .-offload__search.constprop.0
	.type	offload__record.constprop.0, @function
offload__record.constprop.0:
.LFB94:
	.cfi_startproc
	movq	%rsi, %rax
	xchgq	(%rdi), %rax
	cmpq	%rax, %rsi
	je	.L109
	movslq	%edx, %rdx
	movq	%rcx, 24(%rdi)
	movq	%rdx, 16(%rdi)
	movb	$0, 32(%rdi)
	movb	$0, 256(%rdi)
.L109:
	ret
	.cfi_endproc
.LFE94:
	.size	offload__record.constprop.0, .-offload__record.constprop.0
.LCOLDB1:
	.text
.LHOTB1:
	.p2align 4
	.type	offload__runner_clear, @function
offload__runner_clear:
.LFB89:
	.cfi_startproc
	pushq	%r14
	.cfi_def_cfa_offset 16
	.cfi_offset 14, -16
	pushq	%r13
	.cfi_def_cfa_offset 24
	.cfi_offset 13, -24
	pushq	%r12
	.cfi_def_cfa_offset 32
	.cfi_offset 12, -32
	pushq	%rbp
	.cfi_def_cfa_offset 40
	.cfi_offset 6, -40
	movq	%rdx, %rbp
	pushq	%rbx
	.cfi_def_cfa_offset 48
	.cfi_offset 3, -48
	movq	%rsi, %rbx
	subq	$48, %rsp
	.cfi_def_cfa_offset 96
	movq	16(%rcx), %rax
	movq	56(%rdi), %r12
	movdqu	(%rcx), %xmm1
	movq	%rax, 32(%rsp)
	movq	%rdx, %rax
	movq	%r12, %xmm2
	subq	%rsi, %rax
	movaps	%xmm1, 16(%rsp)
	movq	%rax, %xmm0
	punpcklqdq	%xmm2, %xmm0
	movaps	%xmm0, (%rsp)
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movdqa	(%rsp), %xmm0
	movq	24(%rsp), %rcx
	movq	%rbx, offload__self@dtpoff(%rax)
	movq	$0, 168+offload__self@dtpoff(%rax)
	movups	%xmm0, 24+offload__self@dtpoff(%rax)
	movq	16(%rsp), %rax
	testq	%rax, %rax
	jle	.L111
	cqto
	movq	%rbx, %r14
	idivq	%r12
	imulq	%rax, %r14
	cmpq	%rdx, %rbx
	cmovg	%rdx, %rbx
	imulq	%rbp, %rax
	addq	%rbx, %r14
	cmpq	%rdx, %rbp
	cmovg	%rdx, %rbp
	addq	%rax, %rbp
	cmpq	%rbp, %r14
	jge	.L111
	leaq	(%rcx,%r14,8), %r13
	.p2align 4,,10
	.p2align 3
.L115:
	movq	0(%r13), %rbx
	testq	%rbx, %rbx
	je	.L125
	call	offload__find_context
	movq	%rax, %r8
.L124:
	movq	8(%r8), %rax
	movq	%rbx, %r12
	movq	(%rbx), %rbx
	testb	$1, 16(%rax)
	je	.L136
	movq	%r12, %rdx
	subq	(%rax), %rdx
	cmpq	8(%rax), %rdx
	jnb	.L117
	movq	%rdx, %rdi
	leaq	384(%rax), %rsi
	movzwl	%dx, %r9d
	shrq	$16, %rdi
	movq	%rdi, %rcx
	salq	$6, %rcx
	addq	%rdi, %rcx
	leaq	640(%rax,%rcx,8), %rdi
	movq	(%rdi), %rcx
	shrq	$32, %rcx
	leaq	-4(%rcx), %rax
	cmpq	$11, %rax
	ja	.L133
	movq	%r9, %rax
	movq	%rcx, %r10
	shrq	%cl, %rax
	salq	$4, %r10
	movq	%rax, %r11
	leaq	-64(%rsi,%r10), %r10
	salq	%cl, %r11
	leaq	8(%r10), %rsi
	cmpq	%r11, %r9
	jne	.L117
	movq	%rax, %rcx
	movl	%eax, %r9d
	shrq	$6, %rcx
	andl	$63, %r9d
	leaq	8(%rdi,%rcx,8), %rcx
	movq	(%rcx), %r11
	btq	%rax, %r11
	jnc	.L117
	movq	8(%r10), %rax
	addq	$1, %rdx
	testq	%rax, %rax
	jne	.L120
	lock cmpxchgq	%rdx, (%rsi)
	jne	.L120
.L121:
	testq	%rbx, %rbx
	jne	.L124
.L125:
	addq	$1, %r14
	movq	$0, 0(%r13)
	addq	$8, %r13
	cmpq	%r14, %rbp
	jne	.L115
.L111:
	addq	$48, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 48
	popq	%rbx
	.cfi_def_cfa_offset 40
	popq	%rbp
	.cfi_def_cfa_offset 32
	popq	%r12
	.cfi_def_cfa_offset 24
	popq	%r13
	.cfi_def_cfa_offset 16
	popq	%r14
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L136:
	.cfi_restore_state
	testq	%rbx, %rbx
	je	.L125
.L122:
	movq	(%rbx), %rbx
	testq	%rbx, %rbx
	jne	.L122
	jmp	.L125
	.p2align 4,,10
	.p2align 3
.L120:
	cmpq	%rdx, %rax
	je	.L117
	lock btrq	%r9, (%rcx)
	jnc	.L117
	lock subq	$1, (%rdi)
	jmp	.L121
	.cfi_endproc
	.section	.text.unlikely
	.cfi_startproc
	.type	offload__runner_clear.cold, @function
offload__runner_clear.cold:
.LFSB89:
.L133:
	.cfi_def_cfa_offset 96
	.cfi_offset 3, -48
	.cfi_offset 6, -40
	.cfi_offset 12, -32
	.cfi_offset 13, -24
	.cfi_offset 14, -16
	testq	%r9, %r9
	je	.L137
.L117:
	movzbl	offload__uses_heap.0(%rip), %eax
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movq	%r12, %rcx
	movl	$3, %edx
	movq	128+offload__self@dtpoff(%rax), %rsi
	movq	112+offload__self@dtpoff(%rax), %rdi
	call	offload__record.constprop.0
	call	offload__stop
.L137:
	call	offload__give_run
	testb	%al, %al
	je	.L117
	jmp	.L121
	.cfi_endproc
.LFE89:
	.text
	.size	offload__runner_clear, .-offload__runner_clear
	.section	.text.unlikely
	.size	offload__runner_clear.cold, .-offload__runner_clear.cold
.LCOLDE1:
	.text
.LHOTE1:
	.section	.text.unlikely
.LCOLDB2:
	.text
.LHOTB2:
	.p2align 4
	.type	offload__runner_insert, @function
offload__runner_insert:
.LFB81:
	.cfi_startproc
	pushq	%r15
	.cfi_def_cfa_offset 16
	.cfi_offset 15, -16
	pushq	%r14
	.cfi_def_cfa_offset 24
	.cfi_offset 14, -24
	pushq	%r13
	.cfi_def_cfa_offset 32
	.cfi_offset 13, -32
	pushq	%r12
	.cfi_def_cfa_offset 40
	.cfi_offset 12, -40
	movq	%rdx, %r12
	pushq	%rbp
	.cfi_def_cfa_offset 48
	.cfi_offset 6, -48
	pushq	%rbx
	.cfi_def_cfa_offset 56
	.cfi_offset 3, -56
	movq	%rsi, %rbx
	subq	$104, %rsp
	.cfi_def_cfa_offset 160
	movq	32(%rcx), %rax
	movq	56(%rdi), %rbp
	movdqu	(%rcx), %xmm1
	movdqu	16(%rcx), %xmm2
	movq	%rax, 80(%rsp)
	movq	%rdx, %rax
	movq	%rbp, %xmm3
	subq	%rsi, %rax
	movaps	%xmm1, 48(%rsp)
	movq	%rax, %xmm0
	movaps	%xmm2, 64(%rsp)
	punpcklqdq	%xmm3, %xmm0
	movaps	%xmm0, (%rsp)
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movdqa	(%rsp), %xmm0
	movq	64(%rsp), %r9
	movq	72(%rsp), %r15
	movq	56(%rsp), %r13
	movq	%r9, (%rsp)
	movq	%rbx, offload__self@dtpoff(%rax)
	movq	$0, 168+offload__self@dtpoff(%rax)
	movups	%xmm0, 24+offload__self@dtpoff(%rax)
	movq	48(%rsp), %rax
	testq	%rax, %rax
	jle	.L138
	cqto
	idivq	%rbp
	movq	%rbx, %rbp
	imulq	%rax, %rbp
	cmpq	%rdx, %rbx
	cmovg	%rdx, %rbx
	imulq	%r12, %rax
	addq	%rbx, %rbp
	cmpq	%rdx, %r12
	cmovg	%rdx, %r12
	leaq	(%rax,%r12), %r11
	cmpq	%r11, %rbp
	movq	%r11, 16(%rsp)
	jge	.L138
	call	offload__find_context
	leaq	0(%r13,%rbp,8), %r12
	movq	(%rsp), %r9
	movq	16(%rsp), %r11
	movq	%rax, %r10
	jmp	.L163
	.p2align 4,,10
	.p2align 3
.L189:
	movq	392(%rbx), %rax
	leaq	392(%rbx), %rcx
	testq	%rax, %rax
	je	.L146
	xorl	%eax, %eax
	xchgq	(%rcx), %rax
	leaq	-1(%rax), %rcx
	testq	%rax, %rax
	je	.L146
.L147:
	andl	$2, %r13d
	jne	.L180
.L162:
	movq	(%r12), %rax
	addq	%r14, %rcx
	xorl	%edx, %edx
	movq	%rax, 8(%rcx)
	divq	%r9
	movq	%rcx, %rax
	xchgq	(%r15,%rdx,8), %rax
	addq	$1, %rbp
	movq	%rax, (%rcx)
	addq	$8, %r12
	cmpq	%rbp, %r11
	je	.L138
.L163:
	movq	8(%r10), %rbx
	movq	8(%rbx), %rdx
	movq	16(%rbx), %r13
	movq	(%rbx), %r14
	cmpq	$15, %rdx
	jbe	.L161
	testb	$1, %r13b
	jne	.L189
	leaq	128(%rbx), %rax
	movl	$16, %ecx
	lock xaddq	%rcx, (%rax)
	leaq	-16(%rdx), %rax
	cmpq	%rcx, %rax
	jnb	.L147
	cmpq	%rdx, %rcx
	jb	.L190
.L161:
	movzbl	offload__uses_heap.0(%rip), %eax
	leaq	offload__self@tlsld(%rip), %rdi
	call	__tls_get_addr@PLT
	movl	$16, %ecx
	movl	$2, %edx
	movq	128+offload__self@dtpoff(%rax), %rsi
	movq	112+offload__self@dtpoff(%rax), %rdi
	call	offload__record.constprop.0
	call	offload__stop
	.p2align 4,,10
	.p2align 3
.L146:
	leaq	640(%rbx), %rdi
	leaq	384(%rbx), %rax
	movq	%rdx, %rsi
	movq	%rdi, 16(%rsp)
	movq	%rax, 24(%rsp)
	movq	384(%rbx), %rcx
	movl	$65536, %eax
	movq	%rcx, %r8
	salq	$16, %r8
	subq	%r8, %rsi
	cmpq	%rax, %rsi
	cmova	%rax, %rsi
	movq	%rcx, %rax
	salq	$6, %rax
	addq	%rcx, %rax
	shrq	$4, %rsi
	movabsq	$-17179869184, %rcx
	leaq	(%rdi,%rax,8), %rdi
	movl	%esi, (%rsp)
	movq	(%rdi), %rax
	addq	%rcx, %rax
	cmpq	%rsi, %rax
	jnb	.L191
.L145:
	movl	$1, %eax
	lock xaddq	%rax, (%rdi)
	movabsq	$-17179869184, %rcx
	addq	%rcx, %rax
	cmpq	%rsi, %rax
	jnb	.L192
	movl	%eax, %ecx
	cmpl	%esi, %eax
	jnb	.L151
.L159:
	movl	%ecx, %eax
	movl	%ecx, %esi
	shrl	$6, %eax
	andl	$63, %esi
	addl	$1, %eax
	lock btsq	%rsi, (%rdi,%rax,8)
	jc	.L193
	salq	$4, %rcx
	addq	%r8, %rcx
	jmp	.L147
	.p2align 4,,10
	.p2align 3
.L138:
	addq	$104, %rsp
	.cfi_remember_state
	.cfi_def_cfa_offset 56
	popq	%rbx
	.cfi_def_cfa_offset 48
	popq	%rbp
	.cfi_def_cfa_offset 40
	popq	%r12
	.cfi_def_cfa_offset 32
	popq	%r13
	.cfi_def_cfa_offset 24
	popq	%r14
	.cfi_def_cfa_offset 16
	popq	%r15
	.cfi_def_cfa_offset 8
	ret
	.p2align 4,,10
	.p2align 3
.L193:
	.cfi_restore_state
	movl	(%rsp), %edx
	xorl	%esi, %esi
	jmp	.L157
	.p2align 4,,10
	.p2align 3
.L158:
	orl	$63, %ecx
	addl	$1, %ecx
	cmpl	%edx, %ecx
	cmovnb	%esi, %ecx
.L157:
	movl	%ecx, %eax
	shrl	$6, %eax
	addl	$1, %eax
	movq	(%rdi,%rax,8), %rax
	notq	%rax
	shrq	%cl, %rax
	testq	%rax, %rax
	je	.L158
	rep bsfq	%rax, %rax
	addl	%eax, %ecx
	cmpl	%edx, %ecx
	jnb	.L158
	jmp	.L159
	.p2align 4,,10
	.p2align 3
.L191:
	movq	(%rdi), %rax
	testq	%rsi, %rsi
	je	.L151
	movq	%rdx, 32(%rsp)
.L152:
	movl	%eax, %ecx
	testl	%eax, %eax
	jne	.L194
	movabsq	$17179869185, %rdx
	lock cmpxchgq	%rdx, (%rdi)
	je	.L159
	jmp	.L152
	.p2align 4,,10
	.p2align 3
.L192:
	lock subq	$1, (%rdi)
.L151:
	movq	24(%rsp), %rsi
	movq	16(%rsp), %rdi
	movq	%r10, 40(%rsp)
	movq	%r11, 32(%rsp)
	movq	%r9, (%rsp)
	call	offload__search.constprop.0
	movq	%rax, %rcx
	cmpq	$-1, %rax
	je	.L161
	movq	(%rsp), %r9
	movq	32(%rsp), %r11
	movq	40(%rsp), %r10
	jmp	.L147
	.p2align 4,,10
	.p2align 3
.L190:
	movq	%rcx, 128(%rbx)
	jmp	.L161
.L194:
	movabsq	$-17179869184, %rax
	movq	32(%rsp), %rdx
	movq	(%rdi), %rcx
	addq	%rcx, %rax
	cmpq	%rsi, %rax
	jb	.L145
	jmp	.L151
	.cfi_endproc
	.section	.text.unlikely
	.cfi_startproc
	.type	offload__runner_insert.cold, @function
offload__runner_insert.cold:
.LFSB81:
.L180:
	.cfi_def_cfa_offset 160
	.cfi_offset 3, -56
	.cfi_offset 6, -48
	.cfi_offset 12, -40
	.cfi_offset 13, -32
	.cfi_offset 14, -24
	.cfi_offset 15, -16
	movq	%rbx, %rdi
	movq	%rcx, (%rsp)
	call	offload__track.constprop.0
	movq	(%rsp), %rcx
	jmp	.L162
	.cfi_endproc
.LFE81:
	.text
	.size	offload__runner_insert, .-offload__runner_insert
	.section	.text.unlikely
	.size	offload__runner_insert.cold, .-offload__runner_insert.cold
.LCOLDE2:
	.text
.LHOTE2:
	.section	.text.exit,"ax",@progbits
	.p2align 4
	.type	offload__free_stacks, @function
offload__free_stacks:
.LFB34:
	.cfi_startproc
	pushq	%r12
	.cfi_def_cfa_offset 16
	.cfi_offset 12, -16
	pushq	%rbp
	.cfi_def_cfa_offset 24
	.cfi_offset 6, -24
	xorl	%ebp, %ebp
	pushq	%rbx
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -32
	leaq	offload__idle_stacks(%rip), %rbx
	leaq	2048(%rbx), %r12
	jmp	.L197
	.p2align 4,,10
	.p2align 3
.L196:
	addq	$8, %rbx
	cmpq	%r12, %rbx
	je	.L203
.L197:
	movq	%rbp, %rdi
	xchgq	(%rbx), %rdi
	testq	%rdi, %rdi
	je	.L196
	movl	$273022976, %esi
	addq	$8, %rbx
	call	munmap@PLT
	cmpq	%r12, %rbx
	jne	.L197
.L203:
	popq	%rbx
	.cfi_def_cfa_offset 24
	popq	%rbp
	.cfi_def_cfa_offset 16
	popq	%r12
	.cfi_def_cfa_offset 8
	ret
	.cfi_endproc
.LFE34:
	.size	offload__free_stacks, .-offload__free_stacks
	.section	.fini_array,"aw"
	.align 8
	.quad	offload__free_stacks
	.text
	.p2align 4
	.globl	offload__kernel_insert
	.protected	offload__kernel_insert
	.type	offload__kernel_insert, @function
offload__kernel_insert:
.LFB82:
	.cfi_startproc
	movq	%rcx, %r8
	movl	$4, %r9d
	movq	%rdx, %rcx
	movq	%rsi, %rdx
	movq	%rdi, %rsi
	leaq	offload__runner_insert(%rip), %rdi
	jmp	offload__dispatch
	.cfi_endproc
.LFE82:
	.size	offload__kernel_insert, .-offload__kernel_insert
	.p2align 4
	.globl	offload__kernel_count
	.protected	offload__kernel_count
	.type	offload__kernel_count, @function
offload__kernel_count:
.LFB86:
	.cfi_startproc
	movq	%rcx, %r8
	movl	$5, %r9d
	movq	%rdx, %rcx
	movq	%rsi, %rdx
	movq	%rdi, %rsi
	leaq	offload__runner_count(%rip), %rdi
	jmp	offload__dispatch
	.cfi_endproc
.LFE86:
	.size	offload__kernel_count, .-offload__kernel_count
	.p2align 4
	.globl	offload__kernel_clear
	.protected	offload__kernel_clear
	.type	offload__kernel_clear, @function
offload__kernel_clear:
.LFB90:
	.cfi_startproc
	movq	%rcx, %r8
	movl	$2, %r9d
	movq	%rdx, %rcx
	movq	%rsi, %rdx
	movq	%rdi, %rsi
	leaq	offload__runner_clear(%rip), %rdi
	jmp	offload__dispatch
	.cfi_endproc
.LFE90:
	.size	offload__kernel_clear, .-offload__kernel_clear
	.data
	.align 16
	.type	offload__uses_heap.0, @object
	.size	offload__uses_heap.0, 19
offload__uses_heap.0:
	.string	"offload__uses_heap"
	.protected	offload__signature_clear
	.globl	offload__signature_clear
	.section	.rodata
	.align 32
	.type	offload__signature_clear, @object
	.size	offload__signature_clear, 39
offload__signature_clear:
	.string	"\001"
	.string	"\002\007\027"
	.string	"long bucket_count;long *buckets;"
	.protected	offload__signature_count
	.globl	offload__signature_count
	.align 32
	.type	offload__signature_count, @object
	.size	offload__signature_count, 84
offload__signature_count:
	.string	"\001"
	.string	"\005\0077\0077\025"
	.string	"long n;const long *keys;long bucket_count;const long *buckets;int *counts;"
	.protected	offload__signature_insert
	.globl	offload__signature_insert
	.align 32
	.type	offload__signature_insert, @object
	.size	offload__signature_insert, 65
offload__signature_insert:
	.string	"\001"
	.string	"\004\0077\007\027"
	.string	"long n;const long *keys;long bucket_count;long *buckets;"
	.section	.tbss,"awT",@nobits
	.align 8
	.type	offload__call, @object
	.size	offload__call, 8
offload__call:
	.zero	8
	.protected	offload__cpu_features
	.weak	offload__cpu_features
	.section	.rodata
	.type	offload__cpu_features, @object
	.size	offload__cpu_features, 1
offload__cpu_features:
	.zero	1
	.local	offload__idle_stacks
	.comm	offload__idle_stacks,2048,32
	.section	.tbss
	.align 16
	.type	offload__self, @object
	.size	offload__self, 184
offload__self:
	.zero	184
	.protected	offload__source_2964a6f3233506d83db744de2870a6caed0172f337ada4577af56840f0a07155
	.globl	offload__source_2964a6f3233506d83db744de2870a6caed0172f337ada4577af56840f0a07155
	.section	.rodata
	.type	offload__source_2964a6f3233506d83db744de2870a6caed0172f337ada4577af56840f0a07155, @object
	.size	offload__source_2964a6f3233506d83db744de2870a6caed0172f337ada4577af56840f0a07155, 1
offload__source_2964a6f3233506d83db744de2870a6caed0172f337ada4577af56840f0a07155:
	.byte	1
	.ident	"GCC: (Debian 12.2.0-14+deb12u1) 12.2.0"
	.section	.note.GNU-stack,"",@progbits

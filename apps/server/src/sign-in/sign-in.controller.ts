import { Body, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { SignIn, SignInCode } from '#contract';
import type { Principal } from '#core';
import { Ledger, offerSignIn, redeemSignIn } from '#ledger';
import { Caller, Needs, Public, tokenOf } from '../http/access.guard.js';
import { ApiController, Returns } from '../http/openapi.js';
import { Text } from '../http/validation.js';

class SignInDto {
  @Text('A sign-in code.', { maxLength: 32_768 })
  readonly code!: string;
}

@ApiController('access')
export class SignInController {
  constructor(private readonly ledger: Ledger) {}

  @Post('sign-in-codes')
  @Needs('query')
  @Returns('SignInCode', "Make a code that signs a browser in with the caller's token, once")
  createSignInCode(@Caller() caller: Principal, @Req() request: FastifyRequest): SignInCode {
    return offerSignIn(this.ledger, caller, tokenOf(request) ?? '');
  }

  @Post('sign-ins')
  @Public()
  @Returns('SignIn', 'Exchange a sign-in code for its token')
  async signIn(@Body() { code }: SignInDto): Promise<SignIn> {
    return { token: await redeemSignIn(this.ledger, code) };
  }
}

import { Controller, Get, HttpCode, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { cloudServices } from '#client';
import { LedgerError } from '#core';
import { redeemEngineLoginOperation } from '#features/access';
import { Buses } from '../buses.js';
import { Access, admissionOf } from '../http/access.guard.js';
import { readBody, ReadsOwnBody } from '../http/body.js';

const FORM_LIMIT = { bytes: 64 * 1024, remedy: 'Send less.' };

/** How an engine finds the cloud protocol, and ends its `login`. */
@Controller()
export class DiscoveryController {
  constructor(private readonly buses: Buses) {}

  /** Relative, so that a proxy may put the server under any path and redirect this there. */
  @Get('.well-known/terraform.json')
  @Access({ needs: 'nothing' })
  discover(): object {
    return cloudServices('..');
  }

  @Post('cloud/oauth/token')
  @Access(redeemEngineLoginOperation)
  @ReadsOwnBody()
  @HttpCode(200)
  async token(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    const form = new URLSearchParams((await readBody(request, FORM_LIMIT)).bytes.toString());
    const field = (name: string): string => form.get(name) ?? '';
    const input = {
      code: field('code'),
      verifier: field('code_verifier'),
      redirectUri: field('redirect_uri'),
    };
    try {
      const { caller } = admissionOf(request);
      const token = await this.buses.send({ operation: redeemEngineLoginOperation, caller, input });
      return { access_token: token, token_type: 'bearer' };
    } catch (error) {
      if (!(error instanceof LedgerError) || !['invalid', 'conflict'].includes(error.kind)) throw error;
      reply.status(400);
      return { error: 'invalid_grant', error_description: error.message };
    }
  }
}

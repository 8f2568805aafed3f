import { applyDecorators } from '@nestjs/common';
import { IsNotEmpty, Matches } from 'class-validator';
import type { CreateToken } from '#contract';
import { ROLES, type Role } from '#core';
import { OneOf, Text } from '../http/validation.js';

export function Name(description: string): PropertyDecorator {
  const message = 'name must be letters and digits, with any of . _ @ + -';
  return applyDecorators(
    Text(description, { maxLength: 100 }),
    Matches(/^[\p{L}\p{N}][\p{L}\p{N}._@+-]*$/u, { message }),
  );
}

export function Scope(): PropertyDecorator {
  const description = 'A glob over state names, in which * matches anything. Every state by default.';
  return applyDecorators(Text(description, { optional: true, maxLength: 1000 }), IsNotEmpty());
}

export class CreateTokenDto implements CreateToken {
  @Name("The actor on the token's events.")
  readonly name!: string;

  @OneOf('What the token may do.', ROLES)
  readonly role!: Role;

  @Scope()
  readonly scope?: string;

  @Text('A lifetime such as 90d, or a time. Never by default.', { optional: true, maxLength: 100 })
  readonly expires?: string;
}

import { IsNotEmpty, Matches } from 'class-validator';
import type { CreateToken, Role } from '#api';
import { ROLES } from '#domain';
import { OneOf, Text } from '../http/validation.js';

export class CreateTokenDto implements CreateToken {
  @Matches(/^[\p{L}\p{N}][\p{L}\p{N}._@+-]*$/u, {
    message: 'name must be letters and digits, with any of . _ @ + -',
  })
  @Text("The actor on the token's events.", { maxLength: 100 })
  readonly name!: string;

  @OneOf('What the token may do.', ROLES)
  readonly role!: Role;

  @IsNotEmpty()
  @Text('A glob over state names, in which * matches anything. Every state by default.', {
    optional: true,
    maxLength: 1000,
  })
  readonly scope?: string;
}

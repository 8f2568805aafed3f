import type { ReactNode } from 'react';
import logo from './logo.svg';

export function Brand(): ReactNode {
  return (
    <strong className="line">
      <img src={logo} alt="" width={20} height={20} />
      tfledger
    </strong>
  );
}

import type { LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useMayWrite } from '../session/context.js';
import { Modal } from '../ui/modal.js';

interface Props {
  icon: LucideIcon;
  label: string;
  title: string;
  /** The server has said that it may be taken. Otherwise it is for writers. */
  offered?: boolean;
  children: (close: () => void) => ReactNode;
}

/** Opens an action's dialog, for those who may take it. */
export function ActionButton({ icon: Icon, label, title, offered, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  if (!useMayWrite() && !offered) return null;
  return (
    <>
      <button className="button" onClick={() => setOpen(true)}>
        <Icon /> {label}
      </button>
      {open && (
        <Modal title={title} onClose={close}>
          {children(close)}
        </Modal>
      )}
    </>
  );
}

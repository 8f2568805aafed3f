import type { LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useMayWrite } from '../session/context.js';
import { Modal } from '../ui/modal.js';

interface Props {
  icon: LucideIcon;
  label: string;
  title: string;
  children: (close: () => void) => ReactNode;
}

/** Opens an action's dialog, for those who may take it. */
export function ActionButton({ icon: Icon, label, title, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  if (!useMayWrite()) return null;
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

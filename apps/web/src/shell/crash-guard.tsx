import { Component, type ReactNode } from 'react';
import { ErrorNotice } from '../ui/error-notice.js';

/** Keeps a view that fails to draw from taking the navigation with it. */
export class CrashGuard extends Component<{ path: string; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ path }: { path: string }): void {
    if (path !== this.props.path && this.state.error) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <div className="padded">
        <ErrorNotice error={error} retry={() => location.reload()} />
      </div>
    );
  }
}

import { type App, type AppOptions, openApp } from "../../app.ts";

/** The app that the console shows, which is opened anew when the config changes. */
export interface Workspace {
  readonly options: AppOptions;
  /** As the console's user sees it. */
  app(): App;
  /** Throws, and keeps the old app, if the config is broken. */
  reload(): Promise<void>;
  close(): Promise<void>;
}

export function openWorkspace(options: AppOptions): Workspace {
  function open() {
    const whole = openApp(options);
    // Not a caller at a terminal: a page may not read agents' transcripts unless a setting allows it.
    return { whole, view: whole.as({ name: "console", role: whole.config.role ?? "all" }) };
  }
  const close = ({ whole, view }: ReturnType<typeof open>) => view.close().then(whole.close);
  let current = open();
  return {
    options,
    app: () => current.view,
    async reload() {
      const old = current;
      current = open();
      await close(old);
    },
    close: () => close(current),
  };
}

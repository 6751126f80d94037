package io.migslot.e2e.fabric.contract;

import io.migslot.placement.fabric.Fabric;
import java.util.function.Consumer;

/** A journal that outlives the client. */
public final class MemoryJournal implements Fabric.Journal {
  /** Runs in place of each write, and is given the write. */
  public volatile Consumer<Runnable> hook = Runnable::run;

  private volatile String note;

  @Override
  public String edit() {
    return note;
  }

  @Override
  public void edit(String next) {
    hook.accept(() -> note = next);
  }
}

package io.migslot.e2e.fabric.contract;

import java.util.concurrent.atomic.AtomicInteger;

/** Spoils the nth write of a call, counting those to the journal and those to the fabric. */
final class Sabotage {
  /** After a crash, nothing more of the client's reaches the journal or the fabric. */
  enum Fault {
    LOST_WRITE(false, false),
    LOST_REPLY(true, false),
    CRASH_BEFORE(false, true),
    CRASH_AFTER(true, true);

    private final boolean applied;
    private final boolean fatal;

    Fault(boolean applied, boolean fatal) {
      this.applied = applied;
      this.fatal = fatal;
    }

    boolean fatal() {
      return fatal;
    }
  }

  static final class JournalFailure extends RuntimeException {}

  private final Fault fault;
  private final AtomicInteger writesLeft;
  private final Tap tap;
  private final MemoryJournal journal;

  Sabotage(Fault fault, int nth, Tap tap, MemoryJournal journal) {
    this.fault = fault;
    this.writesLeft = new AtomicInteger(nth);
    this.tap = tap;
    this.journal = journal;
    tap.always(this::request);
    journal.hook = this::journalWrite;
  }

  boolean struck() {
    return writesLeft.get() <= 0;
  }

  void end() {
    tap.heal();
    journal.hook = Runnable::run;
  }

  private void request(Tap.Call call) throws Exception {
    if (fault.fatal && struck()) return;
    if (call.method.equals("GET") || writesLeft.decrementAndGet() != 0) call.pass();
    else if (fault.applied) call.deliver();
  }

  private void journalWrite(Runnable write) {
    if (fault.fatal && struck()) throw new JournalFailure();
    boolean spoiled = writesLeft.decrementAndGet() == 0;
    if (!spoiled || fault.applied) write.run();
    if (spoiled) throw new JournalFailure();
  }
}

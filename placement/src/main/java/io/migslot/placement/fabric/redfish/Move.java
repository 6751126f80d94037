package io.migslot.placement.fabric.redfish;

import static io.migslot.placement.fabric.redfish.Peer.FAILURES;

import io.migslot.core.Text;
import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.Fabric.Journal;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import java.time.Duration;
import java.util.Optional;

/** One write: ends what the journal holds, reads afresh, and acts only if there is need. */
record Move(
    Service service, ModelTable models, Duration commitTimeout, Change change, Journal journal) {
  private static final int MOST_ATTEMPTS = 3;

  void run(Action action) {
    boolean resumed = journal.edit() != null;
    settle();
    try {
      for (int i = 0; i < MOST_ATTEMPTS; i++) if (attempt(action)) return;
      throw failure(Kind.BUSY, "or its system keeps changing, so each ETag was stale");
    } catch (FabricException e) {
      if (!resumed || e.kind() != Kind.BUSY) throw e;
      // BUSY promises that nothing changed, and the earlier action may just have taken effect.
      throw new FabricException(Kind.UNAVAILABLE, String.valueOf(e.getMessage()), null);
    }
  }

  void settle() {
    var text = journal.edit();
    if (text == null) return;
    var note = Note.parse(text, service.peer());
    var pair = pair(Inventory.read(service.reader()));
    var start =
        note.task() == null
            ? new Progress.Unconfirmed("no reply")
            : new Progress.Running(Duration.ZERO);
    var _ = new Aftermath(service, commitTimeout, note, pair, start).await();
    journal.edit(null);
  }

  /** False if it must be tried again. */
  private boolean attempt(Action action) {
    var reader = service.reader();
    var inventory = Inventory.read(reader);
    var pair = pair(inventory).orElse(null);
    if (pair == null) {
      if (action == Action.ADD) throw unknown(inventory);
      if (!inventory.dangling(change)) return true;
      throw failure(Kind.UNAVAILABLE, "may be attached: a link of it or its system leads nowhere");
    }
    var block = pair.block();
    if (pair.showsResultOf(action)) return true;
    if (block.composing()) throw failure(Kind.BUSY, "is being composed by someone else");
    var gpu =
        Gpu.in(block, reader, models)
            .orElseThrow(() -> failure(Kind.REFUSED, "is not one NVIDIA GPU and nothing else"));
    var target = pair.machine().targets().get(action);
    if (target == null) throw failure(Kind.REFUSED, "stays: the system has no " + action.label);
    if (action == Action.ADD) requireOffered(inventory, pair, gpu);
    return new Attempt(service, commitTimeout, journal, action, pair).send(target);
  }

  private void requireOffered(Inventory inventory, Pair pair, Gpu gpu) {
    var block = pair.block();
    var peer = service.peer();
    if (!block.unused() || inventory.holder(block).isPresent()) {
      var where = inventory.holder(block).map(holder -> " in " + holder).orElse("");
      throw failure(Kind.REFUSED, "is " + peer.quote(block.state() + where));
    }
    if (block.obstacle() != null) throw failure(Kind.REFUSED, block.obstacle());
    if (!gpu.healthy()) throw failure(Kind.REFUSED, "has an unhealthy GPU");
    if (!inventory.reaches(pair.machine(), block)) {
      throw failure(Kind.REFUSED, "shares no zone with " + Text.quoted(change.machine()));
    }
  }

  private FabricException unknown(Inventory inventory) {
    return failure(
        Kind.REFUSED,
        inventory.block(change.device()).isEmpty()
            ? "is not among the resource blocks"
            : "cannot go to %s: no system has that Id; correct the node's annotation"
                .formatted(Text.quoted(change.machine())));
  }

  private Optional<Pair> pair(Inventory inventory) {
    return inventory
        .block(change.device())
        .flatMap(block -> inventory.machine(change.machine()).map(m -> new Pair(block, m)));
  }

  private FabricException failure(Kind kind, String predicate) {
    return FAILURES.of(kind, "block " + Text.quoted(change.device()) + " " + predicate);
  }
}

package io.migslot.e2e.fabric.redfish;

import io.migslot.e2e.fabric.Card;
import io.migslot.e2e.fabric.redfish.SimRedfish.Contents;
import io.migslot.e2e.fabric.redfish.SimRedfish.Flaw;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One resource block. A machine's compute block has no card, and holds one CPU instead. */
final class Block {
  final String id;
  final String zone;
  final Contents contents;
  final @Nullable Card card;
  final Set<Flaw> flaws = EnumSet.noneOf(Flaw.class);
  final Set<String> machines = new LinkedHashSet<>();
  String model;
  boolean composing;
  int version;

  Block(String id, String zone, Contents contents, @Nullable Card card) {
    this.id = id;
    this.zone = zone;
    this.contents = contents;
    this.card = card;
    this.model = card == null ? "Simulated CPU" : card.modelKey();
  }

  String path() {
    return Resources.BLOCKS + "/" + id;
  }

  boolean shared() {
    return flaws.contains(Flaw.SHARING_ENABLED);
  }

  String state() {
    if (composing) return "Composing";
    if (flaws.contains(Flaw.FAILED)) return "Failed";
    if (flaws.contains(Flaw.UNAVAILABLE)) return "Unavailable";
    if (machines.isEmpty()) return "Unused";
    return shared() ? "ComposedAndAvailable" : "Composed";
  }
}

package io.migslot.placement.fabric.redfish;

import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** The block and the system of one change. */
record Pair(Block block, Machine machine) {
  /** As they are now. Empty if either is gone. */
  Optional<Pair> reread(Reader reader) {
    var system = reader.find(machine.self()).map(Machine::of);
    return system.flatMap(m -> reader.find(block.self()).map(b -> new Pair(Block.of(b), m)));
  }

  boolean showsResultOf(Action action) {
    return switch (action) {
      case ADD ->
          block.composed()
              && block.in(machine)
              && Set.of(machine.self()).containsAll(block.systems());
      case REMOVE -> !block.composing() && !block.in(machine);
    };
  }

  /** The ETags make the service refuse the action if either has changed since this reading. */
  JsonNode actionBody() {
    var body = JsonNodeFactory.instance.objectNode();
    body.putObject("ResourceBlock").put("@odata.id", block.self().path());
    if (block.etag() != null) body.put("ResourceBlockETag", block.etag());
    if (machine.etag() != null) body.put("ComputerSystemETag", machine.etag());
    return body;
  }
}

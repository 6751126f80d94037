package io.migslot.placement.fabric.redfish;

import static io.migslot.placement.fabric.redfish.Peer.FAILURES;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.Fabric.Device;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * One reading of the service's systems and blocks.
 *
 * @param zones by block, going by both the block's links and the zones' own
 */
record Inventory(List<Machine> machines, List<Block> blocks, Map<Link, Set<Link>> zones) {
  static Inventory read(Reader reader) {
    var root = reader.get(Service.ROOT);
    if (!root.has("/CompositionService")) {
      throw root.malformed("has no CompositionService; set the URL of a service that composes");
    }
    var service = reader.get(root.link("/CompositionService"));
    if (!service.flag("/ServiceEnabled").orElse(true)) {
      throw service.malformed("is switched off; enable it on the service");
    }
    var machines = reader.members(root.link("/Systems"), Machine::of);
    var blocks = reader.members(service.link("/ResourceBlocks"), Block::of);
    requireDistinct(machines, Machine::id, "systems");
    requireDistinct(blocks, Block::deviceId, "resource blocks");
    return new Inventory(machines, blocks, zones(reader, service, blocks));
  }

  Optional<Machine> machine(String id) {
    return machines.stream().filter(machine -> machine.id().equals(id)).findFirst();
  }

  Optional<Block> block(String deviceId) {
    return blocks.stream().filter(block -> block.deviceId().equals(deviceId)).findFirst();
  }

  /** Whether the change's block or machine links to a partner that could not be read. */
  boolean dangling(Change change) {
    var partners = new HashSet<Link>();
    block(change.device()).ifPresent(block -> partners.addAll(block.systems()));
    machine(change.machine()).ifPresent(machine -> partners.addAll(machine.blocks()));
    blocks.forEach(block -> partners.remove(block.self()));
    machines.forEach(machine -> partners.remove(machine.self()));
    return !partners.isEmpty();
  }

  Device device(Block block, Gpu gpu) {
    var holder = holder(block);
    boolean offered =
        holder.isEmpty() && block.unused() && block.obstacle() == null && gpu.healthy();
    var reachableBy =
        machines.stream()
            .filter(machine -> offered && reaches(machine, block))
            .map(Machine::id)
            .collect(toUnmodifiableSet());
    return new Device(
        block.deviceId(), gpu.pciDeviceId(), gpu.serial(), holder.orElse(null), null, reachableBy);
  }

  /** A system that is not in the collection has no Id that we know, so its path stands in. */
  Optional<String> holder(Block block) {
    return machines.stream()
        .filter(block::in)
        .map(Machine::id)
        .findFirst()
        .or(() -> block.systems().stream().map(Link::path).sorted().findFirst());
  }

  /** One zone must hold the block and all the machine's own. A block in no zone sets no limit. */
  boolean reaches(Machine machine, Block block) {
    var common = new HashSet<>(zonesOf(block.self()));
    boolean limited = !common.isEmpty();
    for (var own : machine.blocks()) {
      if (!zonesOf(own).isEmpty()) common.retainAll(zonesOf(own));
    }
    return machine.targets().containsKey(Action.ADD) && (!limited || !common.isEmpty());
  }

  private Set<Link> zonesOf(Link block) {
    return zones.getOrDefault(block, Set.of());
  }

  private static Map<Link, Set<Link>> zones(Reader reader, Resource service, List<Block> blocks) {
    var zones = new HashMap<Link, Set<Link>>();
    blocks.forEach(block -> zones.put(block.self(), new HashSet<>(block.zones())));
    if (!service.has("/ResourceZones")) return zones;
    record Zone(Link self, List<Link> blocks) {}
    Function<Resource, Zone> parse =
        json -> new Zone(json.self(), json.links("/Links/ResourceBlocks"));
    for (var zone : reader.members(service.link("/ResourceZones"), parse)) {
      for (var block : zone.blocks()) {
        zones.computeIfAbsent(block, _ -> new HashSet<>()).add(zone.self());
      }
    }
    return zones;
  }

  private static <T> void requireDistinct(List<T> all, Function<T, String> id, String what) {
    if (all.stream().map(id).distinct().count() < all.size()) {
      throw FAILURES.unavailable("two " + what + " have the same Id; give each its own");
    }
  }
}

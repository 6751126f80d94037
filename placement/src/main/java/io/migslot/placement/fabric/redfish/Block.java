package io.migslot.placement.fabric.redfish;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A ResourceBlock.
 *
 * @param state its CompositionState, which may be one that we do not know
 * @param processor null unless the block holds one processor and nothing else
 * @param obstacle why it is not for us even when unused, or null
 */
record Block(
    Link self,
    String deviceId,
    String state,
    Set<Link> systems,
    Set<Link> zones,
    @Nullable Link processor,
    @Nullable String obstacle,
    @Nullable String etag) {
  private static final String STATE = "/CompositionStatus/CompositionState";
  private static final int LONGEST_STEM = 30;
  private static final List<String> OTHER_PARTS =
      List.of(
          "/ComputerSystems",
          "/Drives",
          "/EthernetInterfaces",
          "/Memory",
          "/NetworkInterfaces",
          "/SimpleStorage",
          "/Storage");
  private static final Set<String> OTHER_TYPES =
      Set.of("ComputerSystem", "Memory", "Network", "Storage");

  static Block of(Resource json) {
    return new Block(
        json.self(),
        deviceId(json.text("/Id").orElseThrow(() -> json.invalid("/Id"))),
        json.text(STATE).orElseThrow(() -> json.invalid(STATE)),
        Set.copyOf(json.links("/Links/ComputerSystems")),
        Set.copyOf(json.links("/Links/Zones")),
        onlyProcessor(json),
        obstacle(json),
        json.etag());
  }

  boolean composing() {
    return state.equals("Composing");
  }

  boolean composed() {
    return state.equals("Composed") || state.equals("ComposedAndAvailable");
  }

  boolean unused() {
    return state.equals("Unused") && systems.isEmpty();
  }

  /** Either side's word counts. */
  boolean in(Machine machine) {
    return systems.contains(machine.self()) || machine.blocks().contains(self);
  }

  /** An Id that is unfit as it stands gets a digest, which keeps GPU_1 apart from GPU.1. */
  private static String deviceId(String id) {
    if (id.matches("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")) return id;
    var stem = id.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    var digest = UUID.nameUUIDFromBytes(id.getBytes(UTF_8)).toString().substring(24);
    return (stem.substring(0, Math.min(stem.length(), LONGEST_STEM)) + "-" + digest)
        .replaceFirst("^-+", "");
  }

  private static @Nullable Link onlyProcessor(Resource json) {
    var processors = json.links("/Processors");
    boolean more =
        OTHER_PARTS.stream().anyMatch(part -> !json.links(part).isEmpty())
            || json.at("/ResourceBlockType")
                .valueStream()
                .anyMatch(type -> OTHER_TYPES.contains(type.stringValue("")));
    return processors.size() == 1 && !more ? processors.getFirst() : null;
  }

  private static @Nullable String obstacle(Resource json) {
    if (!json.healthy()) return "is unhealthy";
    if (json.flag("/CompositionStatus/Reserved").orElse(false)) return "is reserved";
    if (json.text("/Client").isPresent()) return "is assigned to a client";
    // Another client could then add it to a second system while our pods run on it.
    if (json.flag("/CompositionStatus/SharingEnabled").orElse(false)) return "has sharing enabled";
    return null;
  }
}

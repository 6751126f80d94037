package io.migslot.e2e.fabric;

import io.migslot.e2e.fabric.Refusal.Code;
import io.migslot.e2e.fabric.Topology.Gpu;
import io.migslot.e2e.fabric.Topology.Machine;
import io.migslot.e2e.fabric.Topology.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Answers each GET with the {@code data} of its envelope, in the Director's uneven types. */
final class Reads {
  private static final String NOT_APPLICABLE = "n/a";

  private final Topology topology;
  private final Switches switches;

  Reads(Topology topology, Switches switches) {
    this.topology = topology;
    this.switches = switches;
  }

  List<?> get(String path, Map<String, String> query) {
    var places = topology.visible();
    return switch (path) {
      case "version" -> List.of(object().put("component", "simulator").put("version", "0"));
      case "fabric/id" -> List.of(Topology.FABRIC);
      case "coordinates" -> List.of(coordinates());
      case "group" -> Topology.GROUPS.stream().map(Reads::group).toList();
      case "group/mapper" ->
          Topology.GROUPS.stream()
              .filter(id -> groupName(id).equals(query.get("group-name")))
              .toList();
      case "machine" ->
          topology.machines().stream()
              .filter(machine -> allows(query, "mach_id", machine.id()))
              .filter(machine -> allows(query, "mach_name", machine.name()))
              .filter(machine -> allows(query, "grp_id", machine.group()))
              .map(this::machine)
              .toList();
      case "status" -> Stream.concat(hosts(), places.keySet().stream().map(Reads::status)).toList();
      case "status/compute" -> hosts().toList();
      case "status/gpu" ->
          places.keySet().stream()
              .filter(
                  gpu ->
                      !"true".equals(query.get("filter"))
                          || places.get(gpu) instanceof Place.SystemPool)
              .map(Reads::status)
              .toList();
      case "device/info/gpu" -> places.keySet().stream().map(this::info).toList();
      case "predevice" -> predevices(places, query);
      case "devices/count" -> List.of(counts(places.size()));
      default -> List.of(single(path, places));
    };
  }

  private ObjectNode single(String path, Map<Gpu, Place> places) {
    for (var gpu : places.keySet()) {
      if (path.equals("device/info/gpu/" + gpu.name())) return info(gpu);
    }
    for (var machine : topology.machines()) {
      if (path.equals("machine/details/" + machine.id())) {
        return object()
            .put("mach_id", machine.id())
            .put("mach_name", machine.name())
            .put(
                "gpu-count",
                places.values().stream().filter(new Place.Attached(machine)::equals).count())
            .put("os_name", NOT_APPLICABLE)
            .putNull("ip_address")
            .put("ipmi_address", NOT_APPLICABLE);
      }
    }
    throw new Refusal(Code.NOT_FOUND, "no such resource");
  }

  private List<ObjectNode> predevices(Map<Gpu, Place> places, Map<String, String> query) {
    var rows = new ArrayList<ObjectNode>();
    boolean byMachine = query.containsKey("mach_id");
    boolean freeOnly = switches.groupListsFreeOnly && query.containsKey("grp_id") && !byMachine;
    places.forEach(
        (gpu, place) -> {
          if (place instanceof Place.Free(int group) && !byMachine) {
            rows.add(predevice(gpu, group, null));
          } else if (place instanceof Place.Attached(var machine)
              && !freeOnly
              && allows(query, "mach_id", machine.id())) {
            rows.add(predevice(gpu, machine.group(), machine));
          }
        });
    rows.removeIf(
        row ->
            !allows(query, "dev_type", "gpu")
                || !allows(query, "grp_id", row.path("grp_id").intValue()));
    return rows;
  }

  private static ObjectNode predevice(Gpu gpu, int group, @Nullable Machine machine) {
    return ports(gpu.id())
        .put("name", gpu.name())
        .put("dev_type", "gpu")
        .put("grp_id", group)
        .put("gname", groupName(group))
        .put("mach_id", machine == null ? NOT_APPLICABLE : Integer.toString(machine.id()))
        .put("mname", machine == null ? NOT_APPLICABLE : machine.name())
        .put("index", Integer.toString(gpu.index()))
        .put("lanes", 0)
        .put("pod_id", -1)
        .put("flags", "0x0802000540")
        .put("owner_id", NOT_APPLICABLE);
  }

  static ObjectNode status(Gpu gpu) {
    return device("GpuDeviceStatus", "gpu", gpu.name(), gpu.index(), gpu.id())
        .put("vid", "0x10de")
        .put("did", "0x" + gpu.card().pciDeviceId())
        .put("unique", "10de_" + gpu.card().pciDeviceId() + "_4_" + gpu.index());
  }

  private Stream<ObjectNode> hosts() {
    return topology.machines().stream()
        .map(
            machine ->
                device(
                        "ComputeDeviceStatus",
                        "compute",
                        hostName(machine),
                        machine.id() - 1,
                        machine.id())
                    .put("hconn", NOT_APPLICABLE));
  }

  private static ObjectNode device(String type, String kind, String name, int index, long id) {
    var node = ports(id);
    node.set("location", coordinates());
    node.set("owner", coordinates());
    return node.put("type", type)
        .put("device_type", kind)
        .put("name", name)
        .put("index", index)
        .put("dev_id", "0x%x".formatted(id))
        .put("device_state", "active | online")
        .put("flags", "0x0802000540")
        .putNull("flags2")
        .put("fabric_type", "gen4")
        .put("conn_type", "gen4")
        .put("lanes", 0)
        .put("sled_id", "enclosure")
        .put("pod_id", -1);
  }

  private ObjectNode info(Gpu gpu) {
    var serial =
        switch (switches.serials) {
          case REAL -> gpu.card().serial();
          case NOT_APPLICABLE -> NOT_APPLICABLE;
          case NULL -> null;
        };
    return status(gpu)
        .remove(List.of("type", "vid", "did", "flags2", "lanes", "fabr_id", "swit_gid", "port_gid"))
        .put("dev_id", "0x%08x".formatted(gpu.id()))
        .put("vendor", "NVIDIA Corporation")
        .put("model", gpu.card().modelKey())
        .put("pci_vendor", "0x10de")
        .put("pci_device", "0x" + gpu.card().pciDeviceId())
        .put("serial_num", serial)
        .put("udesc", NOT_APPLICABLE);
  }

  ObjectNode machine(Machine machine) {
    var node = ports(machine.id());
    node.putArray("connection_history");
    return node.put("mach_id", machine.id())
        .put("mach_name", machine.name())
        .put("grp_id", machine.group())
        .put("index", machine.id() - 1)
        .put("comp_name", hostName(machine))
        .put("p2p", topology.peerToPeer(machine) ? "on" : "off")
        .put("mtime", 1_700_000_000_000L + machine.id());
  }

  static ObjectNode group(int id) {
    return object()
        .put("grp_id", id)
        .put("group_name", groupName(id))
        .put("fabr_id", Topology.FABRIC)
        .put("pod_id", -1);
  }

  private ObjectNode counts(int gpus) {
    var node = object().put("comp_cnt", topology.machines().size()).put("gpu_cnt", gpus);
    List.of("fpga_cnt", "link_cnt", "plx_cnt", "targ_cnt").forEach(name -> node.put(name, 0));
    return node;
  }

  private static ObjectNode ports(long id) {
    return object()
        .put("fabr_id", Topology.FABRIC)
        .put("fabr_gid", "0x%06x".formatted(id))
        .put("swit_gid", "0x000001")
        .put("port_gid", "0x000120");
  }

  private static ObjectNode coordinates() {
    return object().put("rack", 0).put("shelf", 0).put("node", 4);
  }

  private static String groupName(int id) {
    return "group" + id;
  }

  private static String hostName(Machine machine) {
    return "pcpu" + (machine.id() - 1);
  }

  private static boolean allows(Map<String, String> query, String name, Object value) {
    return !query.containsKey(name) || value.toString().equals(query.get(name));
  }

  private static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }
}

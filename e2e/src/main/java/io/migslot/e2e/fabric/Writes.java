package io.migslot.e2e.fabric;

import io.migslot.e2e.fabric.Refusal.Code;
import io.migslot.e2e.fabric.Topology.Gpu;
import io.migslot.e2e.fabric.Topology.Machine;
import io.migslot.e2e.fabric.Topology.Place;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Checks and applies each write. The least that a real Director needs in a body is unknown, so this
 * one wants every field that it sent.
 */
final class Writes {
  private final Topology topology;
  private final Reads reads;

  Writes(Topology topology, Reads reads) {
    this.topology = topology;
    this.reads = reads;
  }

  void apply(String call, JsonNode body) {
    if (!body.isObject()) throw new Refusal(Code.MALFORMED, "the body is not a JSON object");
    switch (call) {
      case "POST fabric/edit" -> topology.openMachine(machine(body));
      case "POST relate/gpu" -> relate(body, true);
      case "DELETE relate/gpu" -> relate(body, false);
      case "POST fabric/reprogram" -> topology.commitMachine(machine(body));
      case "POST fabric/edit/cancel" -> topology.cancelMachine(machine(body));
      case "POST pool/edit" -> topology.openPool(pool(body));
      case "POST predevice/gpu" -> regroup(body, true);
      case "DELETE predevice/gpu" -> regroup(body, false);
      case "POST pool/done" -> topology.commitPool(pool(body));
      case "POST pool/cancel" -> topology.cancelPool(pool(body));
      case "POST machine/p2p" ->
          topology.peerToPeer(machine(body), body.path("p2p").stringValue("").equals("on"));
      default -> throw new Refusal(Code.NOT_FOUND, "no such call");
    }
  }

  /** See {@link Topology#beginCommit}. */
  Runnable beginCommit(boolean ofMachine, JsonNode body) {
    return topology.beginCommit(ofMachine, ofMachine ? machine(body).id() : pool(body));
  }

  /** The GPU and machine that a body names, for the log. */
  static String subjects(JsonNode body) {
    return Stream.of(body.findPath("deviceStatus").path("name"), body.findPath("mach_name"))
        .filter(JsonNode::isString)
        .map(name -> " " + name.stringValue())
        .collect(Collectors.joining());
  }

  private void relate(JsonNode body, boolean attach) {
    var machine = machine(body.path("machine"));
    var relator = body.path("groupDeviceRelator");
    var gpu = gpu(relator.path("deviceStatus"));
    if (group(relator.path("group")) != machine.group()) {
      throw new Refusal(Code.WRONG_PLACE, machine.name() + " is in another group");
    }
    Place free = new Place.Free(machine.group());
    Place attached = new Place.Attached(machine);
    topology.stageOnMachine(machine, gpu, attach ? free : attached, attach ? attached : free);
  }

  private void regroup(JsonNode body, boolean join) {
    int group = group(body.path("group"));
    var gpu = gpu(body.path("deviceStatus"));
    Place outside = new Place.SystemPool();
    Place inside = new Place.Free(group);
    topology.stageInPool(group, gpu, join ? outside : inside, join ? inside : outside);
  }

  private Machine machine(JsonNode sent) {
    var machine = topology.machine(integer(sent, "mach_id"));
    requireWhole(sent, reads.machine(machine));
    return machine;
  }

  private Gpu gpu(JsonNode sent) {
    var id = sent.path("dev_id").stringValue("");
    if (!id.matches("0x\\p{XDigit}{1,15}")) throw new Refusal(Code.MALFORMED, "dev_id is not hex");
    var gpu =
        topology.visible().keySet().stream()
            .filter(candidate -> candidate.id() == Long.decode(id))
            .findAny()
            .orElseThrow(() -> new Refusal(Code.NOT_FOUND, "no device " + id));
    requireWhole(sent, Reads.status(gpu));
    return gpu;
  }

  private static int group(JsonNode sent) {
    int id = groupId(sent);
    requireWhole(sent, Reads.group(id));
    return id;
  }

  private static int pool(JsonNode sent) {
    if (integer(sent, "fabr_id") != Topology.FABRIC || !sent.path("coordinates").isObject()) {
      throw new Refusal(Code.MALFORMED, "a pool needs this fabric's fabr_id and coordinates");
    }
    return groupId(sent);
  }

  private static int groupId(JsonNode sent) {
    int id = integer(sent, "grp_id");
    if (!Topology.GROUPS.contains(id)) throw new Refusal(Code.NOT_FOUND, "no group " + id);
    return id;
  }

  private static int integer(JsonNode sent, String field) {
    if (!sent.path(field).isInt()) throw new Refusal(Code.MALFORMED, field + " is not an integer");
    return sent.path(field).intValue();
  }

  private static void requireWhole(JsonNode sent, ObjectNode known) {
    for (var field : known.propertyNames()) {
      if (!sent.has(field)) throw new Refusal(Code.MALFORMED, field + " is missing");
    }
  }
}

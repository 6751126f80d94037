package io.migslot.e2e.fabric;

import io.migslot.e2e.fabric.Refusal.Code;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where each GPU is, and the Director's locking rules. Edits have no owner and never expire. */
final class Topology {
  static final int FABRIC = 7;
  static final int MAIN_GROUP = 1;
  static final int OTHER_GROUP = 2;
  static final List<Integer> GROUPS = List.of(MAIN_GROUP, OTHER_GROUP);

  record Machine(int id, String name, int group) {}

  record Gpu(int index, Card card) {
    long id() {
      return 0x14a00L + 0x100L * index;
    }

    String name() {
      return "gpu" + index;
    }
  }

  sealed interface Place {
    record SystemPool() implements Place {}

    record Free(int group) implements Place {}

    record Attached(Machine machine) implements Place {}
  }

  /** An open edit of one machine or one group, by id. */
  private record Edit(int subject, boolean administrators, Map<Gpu, Place> staged) {
    Edit(int subject, boolean administrators) {
      this(subject, administrators, new LinkedHashMap<>());
    }
  }

  private final Hosts hosts;
  private final Switches switches;
  private final List<Machine> machines = new ArrayList<>();
  private final Map<Gpu, Place> places = new LinkedHashMap<>();
  private final Set<Machine> peerToPeer = new HashSet<>();
  private @Nullable Edit machineEdit;
  private @Nullable Edit poolEdit;
  private int attaches;
  private boolean administratorOverruled;

  Topology(Hosts hosts, Switches switches) {
    this.hosts = hosts;
    this.switches = switches;
  }

  synchronized void addMachine(String name, int group) {
    if (machines.stream().anyMatch(machine -> machine.name().equals(name))) {
      throw new IllegalArgumentException("the fabric already has a machine named " + name);
    }
    machines.add(new Machine(machines.size() + 1, name, group));
  }

  synchronized long addGpu(Card card, Place place) {
    var gpu = new Gpu(places.size(), card);
    places.put(gpu, place);
    return gpu.id();
  }

  synchronized void clear() {
    places.clear();
    peerToPeer.clear();
    machineEdit = null;
    poolEdit = null;
    attaches = 0;
    administratorOverruled = false;
  }

  synchronized List<Machine> machines() {
    return List.copyOf(machines);
  }

  synchronized Machine machine(int id) {
    if (id < 1 || id > machines.size()) throw new Refusal(Code.NOT_FOUND, "no machine " + id);
    return machines.get(id - 1);
  }

  /** What reads show. */
  synchronized Map<Gpu, Place> visible() {
    var visible = new LinkedHashMap<>(places);
    if (switches.stagedVisible && poolEdit != null) visible.putAll(poolEdit.staged());
    if (switches.stagedVisible && machineEdit != null) visible.putAll(machineEdit.staged());
    return visible;
  }

  synchronized void openMachine(Machine machine) {
    requireNone(machineEdit);
    machineEdit = new Edit(machine.id(), false);
  }

  synchronized void stageOnMachine(Machine machine, Gpu gpu, Place from, Place to) {
    stage(matching(machineEdit, machine.id()), gpu, from, to);
  }

  synchronized void requireEditOf(Machine machine) {
    matching(machineEdit, machine.id());
  }

  synchronized void commitMachine(Machine machine) {
    var edit = closeMachine(machine);
    edit.staged()
        .forEach(
            (gpu, place) -> {
              var before = places.put(gpu, place);
              if (place instanceof Place.Attached && !place.equals(before)) {
                attaches++;
                if (!switches.hostNeverSees) hosts.plug(machine.name(), gpu.card());
              }
            });
  }

  synchronized void cancelMachine(Machine machine) {
    closeMachine(machine);
  }

  /** A machine edit keeps a pool edit out, but not the other way round. */
  synchronized void openPool(int group) {
    requireNone(poolEdit);
    requireNone(machineEdit);
    poolEdit = new Edit(group, false);
  }

  synchronized void stageInPool(int group, Gpu gpu, Place from, Place to) {
    stage(matching(poolEdit, group), gpu, from, to);
  }

  synchronized void commitPool(int group) {
    places.putAll(matching(poolEdit, group).staged());
    poolEdit = null;
  }

  synchronized void cancelPool(int group) {
    matching(poolEdit, group);
    poolEdit = null;
  }

  synchronized void peerToPeer(Machine machine, boolean on) {
    if (on) peerToPeer.add(machine);
    else peerToPeer.remove(machine);
  }

  synchronized boolean peerToPeer(Machine machine) {
    return peerToPeer.contains(machine);
  }

  synchronized void openAsAdministrator(String name) {
    var machine =
        machines.stream()
            .filter(candidate -> candidate.name().equals(name))
            .findAny()
            .orElseThrow(() -> new IllegalArgumentException("the fabric has no machine " + name));
    requireNone(machineEdit);
    machineEdit = new Edit(machine.id(), true);
  }

  synchronized void closeAsAdministrator() {
    if (machineEdit != null && machineEdit.administrators()) machineEdit = null;
  }

  synchronized boolean administratorOverruled() {
    return administratorOverruled;
  }

  synchronized int attaches() {
    return attaches;
  }

  synchronized boolean editOpen() {
    return machineEdit != null || poolEdit != null;
  }

  private Edit closeMachine(Machine machine) {
    var edit = matching(machineEdit, machine.id());
    administratorOverruled |= edit.administrators();
    machineEdit = null;
    return edit;
  }

  private void stage(Edit edit, Gpu gpu, Place from, Place to) {
    if (!from.equals(edit.staged().getOrDefault(gpu, places.get(gpu)))) {
      throw new Refusal(Code.WRONG_PLACE, gpu.name() + " is not where this change expects it");
    }
    edit.staged().put(gpu, to);
  }

  private static void requireNone(@Nullable Edit edit) {
    if (edit != null) throw new Refusal(Code.EDIT_IN_PROGRESS, "an edit is already open");
  }

  private static Edit matching(@Nullable Edit edit, int subject) {
    if (edit == null || edit.subject() != subject) {
      throw new Refusal(Code.NO_MATCHING_EDIT, "no matching edit is open");
    }
    return edit;
  }
}

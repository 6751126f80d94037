package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.liqid.Inventory.Gpu;
import java.util.Objects;

/** What one edit does with a GPU. The edit's subject is a machine or a group, by id. */
enum Move {
  /** From the group's free pool to a machine. */
  ATTACH,
  DETACH,
  /** From the system pool to a group. */
  BORROW,
  RETURN;

  /** Otherwise it takes a pool edit. */
  boolean ofMachine() {
    return this == ATTACH || this == DETACH;
  }

  boolean shownBy(Gpu gpu, int subject) {
    return switch (this) {
      case ATTACH -> Objects.equals(gpu.machineId(), subject);
      case DETACH -> !Objects.equals(gpu.machineId(), subject);
      case BORROW -> Objects.equals(gpu.groupId(), subject);
      case RETURN -> gpu.inSystemPool();
    };
  }
}

package io.migslot.placement.fabric;

import io.migslot.core.Text;
import io.migslot.core.geometry.GpuModel;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an administrator lets placement do with the fabric's GPUs.
 *
 * @param maxGpusPerNode built-in GPUs count; null for no limit
 * @param allowedModels products; empty for every known one
 * @param coolDown how long a GPU stays empty before it is returned
 * @param spareGpus how many empty GPUs to keep attached, in the whole cluster
 */
public record PoolPolicy(
    @Nullable Integer maxGpusPerNode,
    List<String> allowedModels,
    Duration coolDown,
    int spareGpus) {
  public PoolPolicy {
    allowedModels = List.copyOf(allowedModels);
    if (maxGpusPerNode != null && maxGpusPerNode < 1) {
      throw new IllegalArgumentException(
          "migslot.fabric.max-gpus-per-node must be at least 1; leave it out for no limit");
    }
    if (coolDown.isNegative())
      throw new IllegalArgumentException(
          "migslot.fabric.cool-down must not be negative; write it like 10m");
    if (spareGpus < 0)
      throw new IllegalArgumentException("migslot.fabric.spare-gpus must be 0 or more");
  }

  public boolean allows(String product) {
    return allowedModels.isEmpty() || allowedModels.contains(product);
  }

  /** How many more GPUs a node with this many may get. */
  public int roomBeside(int gpus) {
    return maxGpusPerNode == null ? Integer.MAX_VALUE : Math.max(0, maxGpusPerNode - gpus);
  }

  /** A misspelt product would silently allow nothing. */
  void check(FabricModels models) {
    for (var product : allowedModels) {
      if (models.byProduct(product).isPresent()) continue;
      throw new IllegalArgumentException(
          "migslot.fabric.allowed-models names %s, which is not in the catalogue; use one of %s"
              .formatted(
                  Text.quoted(product), models.models().stream().map(GpuModel::product).toList()));
    }
  }
}

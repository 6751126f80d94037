package io.migslot.e2e.cluster;

import io.migslot.e2e.driver.SimDriver;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The simulated hardware. GPUs are named by {@link SimDriver}'s model keys, and start with MIG off.
 *
 * @param pool the fabric's spare GPUs
 * @param policy placement's settings under {@code migslot.fabric}
 */
public record Fleet(
    List<Node> nodes, List<String> pool, Backend backend, Map<String, String> policy) {
  /** The simulated fabric that placement is connected to. */
  public enum Backend {
    LIQID,
    REDFISH,
    NONE
  }

  public static final String A100 = "A100-PCIE-40GB";
  public static final String H100 = "H100-SXM5-80GB";

  private static final int MAX_NODES = 32;

  /** Two nodes, of which only gpu-a reaches the fabric and its two spares. */
  public static final Fleet DEFAULT =
      new Fleet(
          List.of(new Node("gpu-a", List.of(A100), true), new Node("gpu-b", List.of(H100), false)),
          List.of(A100, A100));

  /**
   * A node and its built-in GPUs.
   *
   * @param fabric whether the fabric can attach GPUs to it
   */
  public record Node(String name, List<String> gpus, boolean fabric) {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    public Node {
      if (!NAME.matcher(name).matches()) {
        throw new IllegalArgumentException(
            "'" + name + "' is no node name; use up to 63 lower-case letters, digits and hyphens");
      }
      gpus = knownModels(gpus);
    }
  }

  public Fleet {
    nodes = List.copyOf(nodes);
    pool = knownModels(pool);
    policy = Map.copyOf(policy);
    if (nodes.isEmpty() || nodes.size() > MAX_NODES) {
      throw new IllegalArgumentException(
          "a fleet needs 1 to " + MAX_NODES + " nodes, and this has " + nodes.size());
    }
    var names = new HashSet<String>();
    for (var node : nodes) {
      if (!names.add(node.name())) {
        throw new IllegalArgumentException("two nodes are named " + node.name());
      }
    }
  }

  public Fleet(List<Node> nodes, List<String> pool) {
    this(nodes, pool, Backend.LIQID, Map.of());
  }

  public Fleet on(Backend other) {
    return new Fleet(nodes, pool, other, policy);
  }

  public Fleet with(Map<String, String> settings) {
    return new Fleet(nodes, pool, backend, settings);
  }

  public List<String> nodeNames() {
    return nodes.stream().map(Node::name).toList();
  }

  private static List<String> knownModels(List<String> models) {
    // The look-up refuses an unknown key, and lists the known ones.
    models.forEach(SimDriver::product);
    return List.copyOf(models);
  }
}

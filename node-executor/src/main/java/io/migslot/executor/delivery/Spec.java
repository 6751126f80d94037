package io.migslot.executor.delivery;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;

/** The part of the Container Device Interface's format that we write. */
record Spec(String cdiVersion, String kind, List<Device> devices, Edits containerEdits) {
  record Device(String name, Edits containerEdits) {}

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  record Edits(List<String> env, List<Node> deviceNodes, List<Mount> mounts, List<Hook> hooks) {
    static Edits of(List<Node> nodes) {
      return new Edits(List.of(), nodes, List.of(), List.of());
    }
  }

  /** Given its type and numbers, the runtime makes the node, which the host need not have. */
  record Node(String path, String type, int major, int minor, int fileMode) {
    Node(String path, int major, int minor) {
      this(path, "c", major, minor, 0666);
    }
  }

  record Mount(String hostPath, String containerPath, List<String> options) {}

  record Hook(String hookName, String path, List<String> args) {}
}

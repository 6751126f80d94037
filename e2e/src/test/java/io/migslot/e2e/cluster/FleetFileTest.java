package io.migslot.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetFileTest {
  @Test
  void theExampleIsTheDefault() {
    assertThat(FleetFile.read(Path.of("fleets/default.yaml"))).isEqualTo(Fleet.DEFAULT);
  }

  @Test
  void readsTheBackEndAndThePolicy() {
    var fleet = FleetFile.read(Path.of("fleets/redfish.yaml"));

    assertThat(fleet.backend()).isEqualTo(Fleet.Backend.REDFISH);
    assertThat(fleet.policy())
        .isEqualTo(Map.of("cool-down", "30s", "spare-gpus", "1", "max-gpus-per-node", "2"));
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                                | the file must be a mapping
          nodes: [                          | is not valid YAML
          {nodes: [{name: a}], nodes: []}   | is not valid YAML
          node: []                          | unknown key 'node'
          nodes: []                         | needs 1 to 32 nodes
          nodes: gpu-a                      | nodes must be a list
          nodes: [gpu-a]                    | each node must be a mapping
          nodes: [{gpus: [A30]}]            | each node needs a name
          nodes: [{name: GPU_A}]            | 'GPU_A' is no node name
          nodes: [{name: a}, {name: a}]     | two nodes are named a
          nodes: [{name: a, fabric: maybe}] | a's fabric must be true or false
          nodes: [{name: a, gpus: A30}]     | a's gpus must be a list
          nodes: [{name: a, gpus: [A10]}]   | no GPU model A10; use one of [A100-PCIE-40GB
          {nodes: [{name: a}], pool: [40]}  | no GPU model 40
          backend: cxl                      | backend must be liqid, redfish or none
          policy: {cooldown: 1s}            | unknown key 'cooldown'
          """)
  void namesTheFileAndTheFault(String yaml, String fault, @TempDir Path dir) throws IOException {
    var file = Files.writeString(dir.resolve("fleet.yaml"), yaml);

    assertThatExceptionOfType(ClusterException.class)
        .isThrownBy(() -> FleetFile.read(file))
        .withMessageContainingAll(file.toString(), fault);
  }
}

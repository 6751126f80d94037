package io.migslot.core.crd;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedDefinitionsTest {
  @ParameterizedTest
  @ValueSource(strings = {"gpus", "gpuattachments"})
  void theCommittedDefinitionIsTheGeneratedOne(String plural) {
    var generated = Path.of("target/classes/META-INF/fabric8", plural + ".migslot.io-v1.yml");

    assertThat(Path.of("../manifests/crds", plural + ".yaml"))
        .as("copy core/%s over it", generated)
        .hasSameTextualContentAs(generated);
  }
}

package io.migslot.executor.nvml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.migslot.executor.driver.DriverException;
import io.migslot.executor.driver.DriverFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SmiCommandTest {
  @TempDir Path root;

  @Test
  void runsSmiWithItsLibraryFromABareRoot() throws IOException {
    var library = create("usr/lib64/libnvidia-ml.so.1");
    var program = create("opt/bin/nvidia-smi");

    var smi = SmiCommand.of(DriverFiles.under(root), "-L");

    assertThat(smi.command()).containsExactly(program.toString(), "-L");
    assertThat(smi.environment()).containsEntry("LD_PRELOAD", library.toString());
  }

  @Test
  void entersARootWhoseLoaderOnlyResolvesInside() throws IOException {
    create("usr/bin/nvidia-smi");
    create("only/inside/ld.so");
    Files.createSymbolicLink(
        Files.createDirectory(root.resolve("lib64")).resolve("ld-linux-x86-64.so.2"),
        Path.of("/only/inside/ld.so"));

    assertThat(SmiCommand.of(DriverFiles.under(root), "-L").command())
        .containsExactly("chroot", root.toString(), "/usr/bin/nvidia-smi", "-L");
  }

  @Test
  void namesAMissingProgramAndTheFix() {
    assertThatThrownBy(() -> SmiCommand.of(DriverFiles.under(root), "-L"))
        .isInstanceOf(DriverException.class)
        .hasMessageContainingAll("no nvidia-smi under " + root, "set the driver root");
  }

  private Path create(String file) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    return Files.createFile(root.resolve(file));
  }
}

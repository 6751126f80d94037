package io.migslot.executor.nvml;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.migslot.executor.driver.Device;
import io.migslot.executor.driver.DriverFiles;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The simulator must be as strict as the real driver, or tests on top of it prove little. */
class SimulatorRulesTest extends OnSimulatedNode {
  private static final int A100_3G_ID = 9;

  @Test
  void allMediaEnginesLeaveRoomOnlyForProfilesWithNone() {
    plugWithMig("RTX-PRO-6000-Server", GPU);
    sim.cut(GPU, "1g.24gb+me.all", 0);

    assertThatThrownBy(() -> sim.cut(GPU, "1g.24gb", 3)).hasMessageEndingWith("RESOURCES");
    sim.cut(GPU, "2g.48gb-me", 6);
    sim.destroy(GPU, 0);
    sim.cut(GPU, "1g.24gb", 3);
    assertThatThrownBy(() -> sim.cut(GPU, "1g.24gb+me.all", 0)).hasMessageEndingWith("RESOURCES");
  }

  @Test
  void refusesIllegalCutsAndChangesNothing() {
    sim.plug(A100, GPU, "");
    assertThatThrownBy(() -> sim.cut(GPU, "1g.5gb", 0)).hasMessageEndingWith("NOT_SUPPORTED");
    sim.setMigMode(GPU, true);

    assertThatThrownBy(() -> sim.cut(GPU, "1g.5gb", 7)).hasMessageEndingWith("INVALID_ARGUMENT");
    assertThatThrownBy(() -> sim.cut(GPU, "2g.10gb", 1)).hasMessageEndingWith("INVALID_ARGUMENT");
    assertThatThrownBy(() -> sim.cutDivided(GPU, "3g.20gb", 0, 2, 2))
        .hasMessageContaining("INSUFFICIENT_RESOURCES");
    assertThat(sim.gpu(GPU).instances()).isEmpty();
  }

  @Test
  void refusesMisspeltSwitchesAndModels() {
    assertThatThrownBy(() -> sim.closeGate("nvmlInit")).hasMessageContaining("no such function");
    assertThatThrownBy(() -> sim.failNext("reset", 1, "BUSY")).hasMessageContaining("no such");
    assertThatThrownBy(() -> sim.plug("A100", GPU, "")).hasMessageContaining("no such model");
  }

  @Test
  void theSameCutGetsTheSameUuidUnlessTheyAreRandom() {
    plugWithMig(A100, GPU);
    plugWithMig(A100, OTHER);
    var first = sim.cut(GPU, "3g.20gb", 0);
    assertThat(sim.cut(OTHER, "3g.20gb", 0)).isNotEqualTo(first);

    sim.destroy(GPU, 0);
    assertThat(sim.cut(GPU, "3g.20gb", 0)).isEqualTo(first);
    sim.destroy(GPU, 0);
    sim.randomUuids(true);
    assertThat(sim.cut(GPU, "3g.20gb", 0)).isNotEqualTo(first);
  }

  @Test
  void enforcesWhatTheBindingNeverTries() throws Throwable {
    sim.plug(A100, GPU, "");
    var file = DriverFiles.under(ROOT).library();
    try (var _ = driver.open();
        var library = new Library(file);
        var arena = Arena.ofConfined()) {
      var calls = new Calls(library, arena, "call");
      var gpu = calls.handle(Symbol.GPU_BY_INDEX, 0);
      var versioned =
          Linker.nativeLinker()
              .downcallHandle(
                  SymbolLookup.libraryLookup(file, arena)
                      .findOrThrow("nvmlDeviceGetGpuInstanceProfileInfoV"),
                  FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT, ADDRESS));
      var info = calls.buffer(152);
      info.set(JAVA_INT, 0, 0x02000098);
      assertThat((int) versioned.invokeExact(gpu, 2, info)).isEqualTo(Status.NOT_SUPPORTED);
      sim.setMigMode(GPU, true);
      assertThat((int) versioned.invokeExact(gpu, 2, info)).isEqualTo(Status.SUCCESS);
      assertThat(info.get(JAVA_INT, 4)).isEqualTo(A100_3G_ID);
      assertThat(info.getString(56)).isEqualTo("MIG 3g.20gb");

      sim.cut(GPU, "3g.20gb", 0);
      var gi = calls.instances(Symbol.GI_LIST, gpu, A100_3G_ID, 2).getFirst();
      assertThat(calls.struct(Symbol.GI_INFO, 24, gi).get(JAVA_INT, 8)).as("its id").isEqualTo(2);
      assertRefused(() -> calls.run(Symbol.GI_DESTROY, gi), "In use");
      sim.destroy(GPU, 0);
      sim.cutDivided(GPU, "3g.20gb", 0);
      assertRefused(() -> calls.run(Symbol.GI_DESTROY, gi), "Invalid Argument");
    }
  }

  @Test
  void aResetWithNoTargetReachesEveryGpu() throws IOException {
    plugWithMig(A100, GPU);
    plugWithMig(A100, OTHER);
    workload(sim.cut(GPU, "3g.20gb", 0));
    sim.cut(OTHER, "3g.20gb", 0);

    var result = sim.smi("-r");

    assertThat(result.exitCode()).isEqualTo(255);
    assertThat(result.output()).contains("In use by another client");
    assertThat(sim.log())
        .containsExactly(
            OTHER + " reset scope=all result=SUCCESS", GPU + " reset scope=all result=IN_USE");
    assertThat(sim.gpus()).map(gpu -> gpu.instances().size()).containsExactly(1, 0);
  }

  @Test
  void anOpenSessionBlocksTheResetOfEveryGpu() {
    sim.plug(A100, GPU, "");
    sim.plug(H100, OTHER, "");

    try (var _ = driver.open()) {
      assertThat(sim.smi("--gpu-reset", "-i", GPU + ",0").exitCode()).isEqualTo(255);
    }
    assertThat(sim.log()).hasSize(2).allMatch(line -> line.endsWith("IN_USE"));
    assertThat(sim.smi("--gpu-reset", "-i", GPU + ",0").exitCode()).isZero();
    assertThat(sim.smi("--gpu-reset", "-i", "7").exitCode()).isEqualTo(6);
    assertThat(sim.smi("--gpu-reset", "-i").exitCode()).isEqualTo(2);
  }

  @Test
  void aWorkloadInOtherNamespacesHoldsItsDevice() throws IOException {
    assumeTrue(System.getProperty("user.name").equals("root"), "namespaces need root");
    plugWithMig(A100, GPU);
    var uuid = sim.cut(GPU, "1g.5gb", 0);
    var container = workload(uuid, "unshare", "--pid", "--mount", "--kill-child");

    assertThat(read(Device::busy)).isTrue();
    assertThatThrownBy(() -> sim.destroy(GPU, 0)).hasMessageEndingWith("IN_USE");
    kill(container);
    until(() -> !sim.gpu(GPU).busy());
  }

  @Test
  void aWorkloadCannotStartOnADestroyedInstance() throws Exception {
    plugWithMig(A100, GPU);
    var uuid = sim.cut(GPU, "1g.5gb", 0);
    sim.destroy(GPU, 0);

    var process = start(List.of(ROOT + "/usr/bin/gpu-work", sim.deviceDir().toString(), uuid));

    assertThat(firstLine(process)).contains("no device '" + uuid + "'");
    assertThat(process.waitFor()).isEqualTo(1);
  }

  @Test
  void aGateHoldsOneFunctionUntilItOpens() {
    sim.plug(A100, GPU, "");
    sim.closeGate("nvmlDeviceSetMigMode");
    var change = runAsync(() -> write(gpu -> gpu.setMigMode(true)));
    until(() -> sim.waitingAt("nvmlDeviceSetMigMode"));
    assertThat(read(Device::mode)).contains(new Device.Mode(false, false));

    sim.openGate("nvmlDeviceSetMigMode");
    change.join();

    assertThat(sim.gpu(GPU).mode()).isTrue();
  }

  @Test
  void aSlowCallBlocksNoOther() throws IOException {
    sim.plug(A100, GPU, "");
    sim.delay("reset", Duration.ofHours(1));
    sim.closeGate("reset");
    var reset = start(List.of(ROOT + "/usr/bin/nvidia-smi", "-r"));
    until(() -> sim.waitingAt("reset"));
    sim.openGate("reset");
    until(() -> !sim.waitingAt("reset"));

    assertThat(visibleGpus()).containsExactly(GPU);
    assertThat(reset.isAlive()).isTrue();
    assertThat(sim.log()).isEmpty();
  }

  @Test
  void clearingIsSafeUnderRunningClients() throws IOException {
    var inode = Files.getAttribute(sim.deviceDir(), "unix:ino");
    sim.plug(A100, GPU, "");
    workload(GPU);
    sim.failNext("nvmlDeviceGetSerial", 1, "UNKNOWN");

    write(
        gpu -> {
          assertThat(gpu.setMigMode(true)).isPresent();
          sim.clear();
          sim.plug(A100, GPU, "7");
          assertRefused(gpu::mode, "GPU is lost");
        });

    assertThat(sim.log()).isEmpty();
    assertThat(read(Device::serial)).contains("7");
    assertThat(read(Device::busy)).isFalse();
    assertThat(Files.getAttribute(sim.deviceDir(), "unix:ino")).isEqualTo(inode);
  }
}

package io.migslot.executor.nvml;

import static org.assertj.core.api.Assertions.assertThat;

import io.migslot.core.geometry.Span;
import io.migslot.executor.driver.Device;
import io.migslot.executor.driver.Device.Instance;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InstancesTest extends OnSimulatedNode {
  @BeforeEach
  void plug() {
    plugWithMig(A100, GPU);
  }

  @Test
  void logsEachWriteWithItsProfileAndUuid() {
    write(gpu -> gpu.create("3g.20gb", 4));
    var instance = read(Device::instances).getFirst();
    write(gpu -> gpu.destroy(instance));
    write(gpu -> gpu.destroy(instance));

    var details = " profile=3g.20gb start=4 uuid=" + instance.uuid() + " result=SUCCESS";
    assertThat(sim.log())
        .containsExactly(
            GPU
                + " nvmlDeviceCreateGpuInstanceWithPlacement profile=3g.20gb start=4 result=SUCCESS",
            GPU + " nvmlGpuInstanceCreateComputeInstance" + details,
            GPU + " nvmlComputeInstanceDestroy" + details,
            GPU + " nvmlGpuInstanceDestroy" + details);
  }

  @Test
  void listsByOffsetAcrossHolesInTheMigIndices() {
    sim.cut(GPU, "1g.5gb", 2);
    var last = sim.cut(GPU, "1g.5gb", 6);
    var first = sim.cut(GPU, "2g.10gb", 0);
    sim.destroy(GPU, 2);

    assertThat(sim.smi("-L").output()).doesNotContain("Device  0").contains("Device  2");
    assertThat(read(Device::instances))
        .containsExactly(
            new Instance("2g.10gb", new Span(0, 2), first, false),
            new Instance("1g.5gb", new Span(6, 1), last, false));
  }

  @Test
  void refusesBadRequestsWithoutAWrite() {
    assertRefused(() -> write(gpu -> gpu.create("3g.20gb", 2)), GPU, "only start at [0, 4]");
    assertRefused(() -> write(gpu -> gpu.create("3g.20gb", -1)), "only start at [0, 4]");
    assertRefused(() -> write(gpu -> gpu.create("3g.40gb", 0)), "no such profile", "3g.20gb");
    sim.setMigMode(GPU, false);
    assertRefused(() -> write(gpu -> gpu.create("3g.20gb", 0)), "MIG is off");

    assertThat(sim.log()).isEmpty();
  }

  @Test
  void passesOnTheDriversRefusals() {
    sim.cut(GPU, "1g.5gb+me", 1);

    assertRefused(
        () -> write(gpu -> gpu.create("3g.20gb", 0)),
        "create 3g.20gb at 0 on " + GPU,
        "Insufficient Resources");
    assertRefused(() -> write(gpu -> gpu.create("1g.5gb+me", 1)), "Insufficient Resources");
    assertRefused(() -> write(gpu -> gpu.create("1g.5gb+me", 5)), "Insufficient Resources");
    assertThat(sim.log()).hasSize(3).allMatch(line -> line.endsWith("=INSUFFICIENT_RESOURCES"));
  }

  @Test
  void onlyABusyInstanceResistsDestruction() throws IOException {
    var workload = workload(sim.cut(GPU, "3g.20gb", 0));
    sim.cut(GPU, "3g.20gb", 4);
    var instances = read(Device::instances);
    assertThat(instances).map(Instance::busy).containsExactly(true, false);
    assertThat(read(Device::busy)).isTrue();

    write(gpu -> gpu.destroy(instances.getLast()));
    assertRefused(() -> write(gpu -> gpu.destroy(instances.getFirst())), "In use by another");
    assertThat(read(Device::instances)).containsExactly(instances.getFirst());

    kill(workload);
    assertThat(read(Device::busy)).isFalse();
    write(gpu -> gpu.destroy(instances.getFirst()));
    assertThat(sim.gpu(GPU).instances()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Graphics", "MPSCompute"})
  void otherKindsOfProcessCountUnlessTheGpuHasNone(String kind) {
    var function = "nvmlDeviceGet" + kind + "RunningProcesses_v3";

    sim.failNext(function, 1, "INSUFFICIENT_SIZE");
    assertThat(read(Device::busy)).isTrue();
    sim.failNext(function, 1, "NOT_SUPPORTED");
    assertThat(read(Device::busy)).isFalse();
  }

  @Test
  void anUnreadableProcessListIsNotIdle() {
    sim.failNext("nvmlDeviceGetComputeRunningProcesses_v3", 1, "NO_PERMISSION");

    assertRefused(() -> read(Device::busy), "Insufficient Permissions", "privileged");
  }

  @Test
  void aDividedInstanceHasNoUuidAndLosesNothingWhilePartIsBusy() throws IOException {
    var parts = sim.cutDivided(GPU, "3g.20gb", 0, 1, 2);
    sim.cutDivided(GPU, "3g.20gb", 4, 2);
    workload(parts.getLast());
    var divided = new Instance("3g.20gb", new Span(0, 4), null, true);
    var narrow = new Instance("3g.20gb", new Span(4, 4), null, false);
    assertThat(read(Device::instances)).containsExactly(divided, narrow);

    assertRefused(() -> write(gpu -> gpu.destroy(divided)), "In use");
    write(gpu -> gpu.destroy(narrow));

    assertThat(sim.gpu(GPU).instances()).singleElement().matches(i -> i.start() == 0);
    assertThat(sim.smi("-L").output()).contains(parts).contains("1c.3g.20gb", "2c.3g.20gb");
  }

  @Test
  void leavesWhatHasReplacedTheInstance() {
    sim.randomUuids(true);
    sim.cut(GPU, "3g.20gb", 0);
    var old = read(Device::instances).getFirst();

    sim.destroy(GPU, 0);
    sim.cut(GPU, "3g.20gb", 0);
    write(gpu -> gpu.destroy(old));
    sim.destroy(GPU, 0);
    sim.cutDivided(GPU, "4g.20gb", 0);
    write(gpu -> gpu.destroy(old));

    assertThat(sim.log()).isEmpty();
  }

  @Test
  void finishesADestroyThatFailedHalfWay() {
    sim.cut(GPU, "3g.20gb", 0);
    var instance = read(Device::instances).getFirst();
    sim.failNext("nvmlGpuInstanceDestroy", 2, "UNKNOWN");

    assertRefused(() -> write(gpu -> gpu.destroy(instance)), "Unknown Error");
    assertRefused(() -> write(gpu -> gpu.destroy(instance)), "Unknown Error");
    write(gpu -> gpu.destroy(instance));

    assertThat(sim.gpu(GPU).instances()).isEmpty();
    assertThat(sim.log()).filteredOn(line -> line.endsWith("result=UNKNOWN")).hasSize(2);
  }

  @Test
  void finishesACreateWhoseProcessWasKilledHalfWay() throws IOException {
    var step = "nvmlGpuInstanceCreateComputeInstance";
    sim.closeGate(step);
    assertThat(sim.waitingAt(step)).isFalse();
    var client = otherClient(ROOT, GPU, "2g.10gb", "2");
    until(() -> sim.waitingAt(step));
    kill(client);
    assertThat(sim.waitingAt(step)).isFalse();
    sim.openGate(step);
    assertThat(read(Device::instances))
        .containsExactly(new Instance("2g.10gb", new Span(2, 2), null, false));

    write(gpu -> gpu.create("2g.10gb", 2));

    assertThat(read(Device::instances).getFirst().uuid()).startsWith("MIG-");
    assertThat(sim.log()).hasSize(2);
  }
}

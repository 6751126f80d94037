package io.migslot.e2e.cluster;

/** Needs Docker and a registry, so only {@code ./dev test-k3s} runs it. */
class InstallOnK3s extends InstallScenarios {
  @Override
  Provider start() {
    return K3sProvider.startOrSkip();
  }
}

package io.migslot.placement.fabric.redfish;

/** The only two changes that we make. Unlike a PATCH of a system's list, each names its block. */
enum Action {
  ADD("AddResourceBlock"),
  REMOVE("RemoveResourceBlock");

  final String label;

  Action(String label) {
    this.label = label;
  }
}

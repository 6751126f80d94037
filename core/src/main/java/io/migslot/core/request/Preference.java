package io.migslot.core.request;

/** A term of preferred node affinity that is about the device, and so is placement's to weigh. */
public record Preference(int weight, Selector.Term term) {}

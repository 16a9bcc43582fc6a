/* An extra ACPI table: an Odyssey last-level cache of four slices, two DDR controllers and two
 * PCIe interfaces. */
#define BLOCK(name, id, base, size) Device (\_SB.name) {				\
	Name (_HID, id) Name (_UID, base)						\
	Name (_CRS, ResourceTemplate () { Memory32Fixed (ReadWrite, base, size) })	\
}
DefinitionBlock ("", "SSDT", 2, "PMUKIT", "ODYSSEY", 1) {
	BLOCK(DDR0, "MRVL000C", 0x0c200000, 0x21000) BLOCK(DDR1, "MRVL000C", 0x0c2a0000, 0x21000)
	BLOCK(PEM0, "MRVL000E", 0x0c400000, 0x3000) BLOCK(PEM1, "MRVL000E", 0x0c4a0000, 0x3000)
	Device (\_SB.TAD0) {
		Name (_HID, "MRVL000D")
		Name (_CRS, ResourceTemplate () { Memory32Fixed (ReadWrite, 0x0c100000, 0x40000) })
		Name (_DSD, Package () {
			ToUUID ("daffd814-6eba-4d8c-8a91-bc9bbf4aa301"),
			Package () {
				Package () { "marvell,tad-cnt", 4 },
				Package () { "marvell,tad-page-size", 0x10000 },
				Package () { "marvell,tad-pmu-page-size", 0x1000 }
			}
		})
	}
}

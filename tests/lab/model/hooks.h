/* Force-included ahead of each kernel driver, whose source stays untouched:
 * the driver's register reads and writes land in labhw.c instead of on a bus. */
#include <linux/io.h>

u64 labhw_read(const volatile void __iomem *addr);
void labhw_write(const volatile void __iomem *addr, u64 value);

#undef readl
#undef readq
#undef readq_relaxed
#undef writel
#undef writeq
#undef writeq_relaxed
#define readl(addr) ((u32)labhw_read(addr))
#define readq(addr) labhw_read(addr)
#define readq_relaxed(addr) labhw_read(addr)
#define writel(value, addr) labhw_write(addr, (u32)(value))
#define writeq(value, addr) labhw_write(addr, value)
#define writeq_relaxed(value, addr) labhw_write(addr, value)

#include "base/strings.h"
#include "catalog/places.h"
#include "cli/doctor/checks.h"
#include "config.h"

#include <sys/utsname.h>

/* 612 for "6.12.43"; 0 if the text does not begin with a version. */
static long series_of(const char *version)
{
    char *end;
    long major = strtol(version, &end, 10);
    return *end == '.' ? (100 * major) + strtol(end + 1, nullptr, 10) : 0;
}

static void check_catalog(struct pmk_checkup *checkup, struct pmk_resolver *known, const char *path,
                          const char *kernel)
{
    struct pmk_catalog *catalog = nullptr;
    struct pmk_error error;
    const char *advice = pmk_definitions_advice(known->definitions);
    if (!pmk_catalog_locate(checkup->arena, path, &catalog, &error)) {
        /* The message begins with a path, which may hold the user's name. */
        const char *cause = strstr(error.message, ": ");
        pmk_checkup_add(checkup, PMK_CANNOT, "catalog", "%s", cause ? cause + 2 : error.message);
        return;
    }
    if (advice || !catalog) {
        pmk_checkup_add(checkup, PMK_CANNOT, "catalog", "%s", advice);
        return;
    }
    PMK_EACH (source, catalog->sources) {
        bool stale = pmk_starts_with(source->name, "Linux ") &&
                     series_of(source->name + strlen("Linux ")) < series_of(kernel);
        pmk_checkup_add(checkup, stale ? PMK_NOTE : PMK_FINE, "catalog", "%s%s", source->name,
                        stale ? ", which knows this CPU but is older than the kernel; for later "
                                "corrections, give `pmukit catalog update` a newer tree"
                              : "");
    }
}

void pmk_check_identity(struct pmk_checkup *checkup, struct pmk_resolver *known,
                        const char *catalog_path)
{
    struct utsname system = {};
    uname(&system);
    const char *model = pmk_machine_cpu_info(known->machine, "model name");
    const char *id = pmk_machine_cpu_id(known->machine);
    pmk_checkup_add(checkup, PMK_FINE, "system", "pmukit " PMK_VERSION " on Linux %s (%s)",
                    system.release, system.machine);
    pmk_checkup_add(checkup, PMK_FINE, "cpu", "%zu x %s (%s)",
                    pmk_machine_online(known->machine).count, model ? model : "CPU",
                    *id ? id : "not identified");
    check_catalog(checkup, known, catalog_path, system.release);
}

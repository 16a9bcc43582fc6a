! A region and a counter set in Fortran.
!
!     gfortran $(pkg-config --variable=fortran_source pmukit) regions.f90 \
!         $(pkg-config --libs pmukit) -o regions
!     pmukit stat -e task-clock,page-faults -- ./regions
program regions
    use, intrinsic :: iso_c_binding, only: c_double, c_ptr
    use pmukit
    implicit none
    real(c_double), allocatable :: numbers(:)
    real(c_double) :: faults
    character(:), allocatable :: reason
    type(c_ptr) :: set
    integer :: quality

    set = pmukit_set_new()
    if (pmukit_set_add_events(set, "page-faults") /= 0) print *, pmukit_set_error(set)
    if (pmukit_set_start(set) /= 0) print *, pmukit_set_error(set)

    allocate (numbers(2**20))
    call pmukit_region_begin("fill")
    call random_number(numbers)
    call pmukit_region_end("fill")
    call pmukit_region_work("fill", size(numbers), "number")

    if (pmukit_set_read(set) /= 0) print *, pmukit_set_error(set)
    call pmukit_set_get(set, "page-faults", faults, quality, reason)
    if (quality == PMUKIT_UNAVAILABLE) then
        print *, "page faults were not counted: ", reason
    else
        print "(a, i0)", "page faults: ", nint(faults)
    end if
    call pmukit_set_free(set)
end program

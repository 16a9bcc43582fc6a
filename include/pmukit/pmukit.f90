! libpmukit for Fortran 2008 and later: see libpmukit(3). A compiled module suits only one compiler,
! so compile this file with your program. Trailing blanks are no part of a name.
module pmukit
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: int32, int64
    implicit none
    private

    public :: pmukit_region_begin, pmukit_region_end, pmukit_region_work
    public :: pmukit_set_new, pmukit_set_free, pmukit_set_error
    public :: pmukit_set_add_events, pmukit_set_add_metrics, pmukit_set_define
    public :: pmukit_set_start, pmukit_set_pause, pmukit_set_resume, pmukit_set_read
    public :: pmukit_set_get

    integer, parameter, public :: PMUKIT_EXACT = 0, PMUKIT_SCALED = 1, PMUKIT_IMPOSSIBLE = 2, &
                                  PMUKIT_UNAVAILABLE = 3

    ! call pmukit_region_work(name, amount, unit), with an amount of either size.
    interface pmukit_region_work
        module procedure work_32, work_64
    end interface

    abstract interface
        subroutine c_mark(name) bind(c)
            import :: c_char
            character(kind=c_char), intent(in) :: name(*)
        end subroutine

        integer(c_int) function c_step(set) bind(c)
            import :: c_int, c_ptr
            type(c_ptr), value :: set
        end function

        integer(c_int) function c_add(set, text) bind(c)
            import :: c_char, c_int, c_ptr
            type(c_ptr), value :: set
            character(kind=c_char), intent(in) :: text(*)
        end function

        type(c_ptr) function c_text_of(object) bind(c)
            import :: c_ptr
            type(c_ptr), value :: object
        end function
    end interface

    procedure(c_mark), bind(c, name="pmukit_region_begin") :: c_begin
    procedure(c_mark), bind(c, name="pmukit_region_end") :: c_end
    procedure(c_step), bind(c, name="pmukit_set_start") :: pmukit_set_start
    procedure(c_step), bind(c, name="pmukit_set_pause") :: pmukit_set_pause
    procedure(c_step), bind(c, name="pmukit_set_resume") :: pmukit_set_resume
    procedure(c_step), bind(c, name="pmukit_set_read") :: pmukit_set_read
    procedure(c_step), bind(c, name="pmukit_value_quality") :: c_quality
    procedure(c_add), bind(c, name="pmukit_set_add_events") :: c_add_events
    procedure(c_add), bind(c, name="pmukit_set_add_metrics") :: c_add_metrics
    procedure(c_add), bind(c, name="pmukit_set_define") :: c_define
    procedure(c_text_of), bind(c, name="pmukit_set_error") :: c_error
    procedure(c_text_of), bind(c, name="pmukit_value_reason") :: c_reason

    interface
        subroutine c_work(name, amount, unit) bind(c, name="pmukit_region_work")
            import :: c_char, c_int64_t
            character(kind=c_char), intent(in) :: name(*), unit(*)
            integer(c_int64_t), value :: amount
        end subroutine

        type(c_ptr) function pmukit_set_new() bind(c, name="pmukit_set_new")
            import :: c_ptr
        end function

        subroutine pmukit_set_free(set) bind(c, name="pmukit_set_free")
            import :: c_ptr
            type(c_ptr), value :: set
        end subroutine

        type(c_ptr) function c_find(set, name) bind(c, name="pmukit_set_find")
            import :: c_char, c_ptr
            type(c_ptr), value :: set
            character(kind=c_char), intent(in) :: name(*)
        end function

        real(c_double) function c_number(found) bind(c, name="pmukit_value_number")
            import :: c_double, c_ptr
            type(c_ptr), value :: found
        end function

        integer(c_size_t) function c_length(text) bind(c, name="strlen")
            import :: c_ptr, c_size_t
            type(c_ptr), value :: text
        end function
    end interface

    ! One more than the longest name, so that the library can tell one that is too long.
    integer, parameter :: name_room = 1024

contains

    ! Into room on the stack, since joining strings would allocate. `recursive` keeps the room from
    ! being static, and so shared by threads.
    recursive subroutine terminate(text, room)
        character(*), intent(in) :: text
        character(kind=c_char, len=name_room + 1), intent(out) :: room
        integer :: length
        length = min(len_trim(text), name_room)
        room(1:length) = text(1:length)
        room(length + 1:length + 1) = c_null_char
    end subroutine

    recursive subroutine pmukit_region_begin(name)
        character(*), intent(in) :: name
        character(kind=c_char, len=name_room + 1) :: room
        call terminate(name, room)
        call c_begin(room)
    end subroutine

    recursive subroutine pmukit_region_end(name)
        character(*), intent(in) :: name
        character(kind=c_char, len=name_room + 1) :: room
        call terminate(name, room)
        call c_end(room)
    end subroutine

    recursive subroutine work_64(name, amount, unit)
        character(*), intent(in) :: name, unit
        integer(int64), intent(in) :: amount
        character(kind=c_char, len=name_room + 1) :: name_text, unit_text
        call terminate(name, name_text)
        call terminate(unit, unit_text)
        call c_work(name_text, max(amount, 0_int64), unit_text)
    end subroutine

    recursive subroutine work_32(name, amount, unit)
        character(*), intent(in) :: name, unit
        integer(int32), intent(in) :: amount
        call work_64(name, int(amount, int64), unit)
    end subroutine

    integer function pmukit_set_add_events(set, events)
        type(c_ptr), intent(in) :: set
        character(*), intent(in) :: events
        pmukit_set_add_events = c_add_events(set, trim(events)//c_null_char)
    end function

    integer function pmukit_set_add_metrics(set, metrics)
        type(c_ptr), intent(in) :: set
        character(*), intent(in) :: metrics
        pmukit_set_add_metrics = c_add_metrics(set, trim(metrics)//c_null_char)
    end function

    integer function pmukit_set_define(set, definition)
        type(c_ptr), intent(in) :: set
        character(*), intent(in) :: definition
        pmukit_set_define = c_define(set, trim(definition)//c_null_char)
    end function

    subroutine copy_text(from, text)
        type(c_ptr), intent(in) :: from
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(from, letters, [c_length(from)])
        allocate (character(size(letters)) :: text)
        text = transfer(letters, text)
    end subroutine

    function pmukit_set_error(set) result(text)
        type(c_ptr), intent(in) :: set
        character(:), allocatable :: text
        call copy_text(c_error(set), text)
    end function

    ! A value of the last read. The number is NaN if the quality is PMUKIT_UNAVAILABLE.
    subroutine pmukit_set_get(set, name, number, quality, reason)
        type(c_ptr), intent(in) :: set
        character(*), intent(in) :: name
        real(c_double), intent(out) :: number
        integer, intent(out) :: quality
        character(:), allocatable, intent(out), optional :: reason
        type(c_ptr) :: found
        found = c_find(set, trim(name)//c_null_char)
        number = c_number(found)
        quality = c_quality(found)
        if (present(reason)) call copy_text(c_reason(found), reason)
    end subroutine

end module

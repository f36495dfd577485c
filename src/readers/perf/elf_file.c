#include "readers/perf/elf_file.h"

#include "prentice/file.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_NOTES = 64 }; /* in one segment; linkers write a handful */

static uint64_t padded(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* A note is a header, its owner's name and its content, each padded to the segment's alignment. */
static void find_build_id(int fd, const Elf64_Phdr *segment, struct elf_file *elf)
{
    uint64_t alignment = segment->p_align == 8 ? 8 : 4, at = 0;
    for (int i = 0; i < MOST_NOTES && at < segment->p_filesz; i++) {
        struct {
            Elf64_Nhdr header;
            char owner[sizeof ELF_NOTE_GNU];
        } note;
        if (!file_read_at(fd, &note, sizeof note, segment->p_offset + at))
            return;
        uint64_t content = at + padded(sizeof note.header + note.header.n_namesz, alignment);
        at = content + padded(note.header.n_descsz, alignment);
        if (note.header.n_type != NT_GNU_BUILD_ID ||
            memcmp(note.owner, ELF_NOTE_GNU, sizeof note.owner) != 0)
            continue;
        unsigned char id[BUILD_ID_BYTES];
        size_t size = note.header.n_descsz < sizeof id ? note.header.n_descsz : sizeof id;
        if (!file_read_at(fd, id, size, segment->p_offset + content))
            return;
        for (size_t byte = 0; byte < size; byte++)
            snprintf(elf->build_id + 2 * byte, sizeof "ff", "%02x", id[byte]);
    }
}

static bool read_segments(int fd, struct elf_file *elf)
{
    /* In the other byte order, the size of a program header reads as another number. */
    Elf64_Ehdr header;
    if (!file_read_at(fd, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_phentsize != sizeof(Elf64_Phdr))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (!file_read_at(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment))
            return false;
        if (segment.p_type == PT_LOAD)
            vec_push(&elf->segments,
                     (struct elf_segment){segment.p_offset, segment.p_filesz, segment.p_vaddr});
        else if (segment.p_type == PT_NOTE)
            find_build_id(fd, &segment, elf);
    }
    return true;
}

bool elf_file_read(const char *path, struct elf_file *elf)
{
    *elf = (struct elf_file){0};
    /* The path comes from a report, and opening a pipe or a device could block. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_elf = read_segments(fd, elf);
    close(fd);
    if (!is_elf)
        elf_file_free(elf);
    return is_elf;
}

bool elf_file_address(const struct elf_file *elf, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct elf_segment *segment = &elf->segments.items[i];
        if (offset >= segment->offset && offset - segment->offset < segment->size) {
            *address = segment->address + (offset - segment->offset);
            return true;
        }
    }
    return false;
}

void elf_file_free(struct elf_file *elf)
{
    free(elf->segments.items);
    *elf = (struct elf_file){0};
}
